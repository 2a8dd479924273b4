//! Reading and writing safetensors and `.npz` files.

use std::error::Error as _;
use std::io::{Cursor, Write};

use ttnn_runtime::{DType, ErrorKind, Result, Tensor, TensorFile};
use ttnn_tests::fuzzing::{FileKind, check_file, keep_file_seed};
use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

pub fn open(bytes: &[u8]) -> Result<TensorFile> {
    keep_file_seed(FileKind::Tensors, bytes);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("données");
    std::fs::write(&path, bytes).unwrap();
    TensorFile::open(path)
}

fn zip_with(name: &str, contents: &[u8], method: CompressionMethod) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, SimpleFileOptions::default().compression_method(method)).unwrap();
    archive.write_all(contents).unwrap();
    archive.finish().unwrap().into_inner()
}

/// An archive whose one array is called `x`.
pub fn npz(npy: &[u8], compressed: bool) -> Vec<u8> {
    zip_with("x.npy", npy, if compressed { CompressionMethod::Deflated } else { CompressionMethod::Stored })
}

fn npy(descr: &str, fortran_order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{descr}', 'fortran_order': {fortran_order}, 'shape': {shape}, }}  \n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

fn safetensors(dtype: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(r#"{{"x":{{"dtype":"{dtype}","shape":{shape},"data_offsets":[0,{}]}}}}"#, data.len());
    [&(header.len() as u64).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[track_caller]
fn check(file: &[u8], dtype: DType, expected: Result<&[f32], &str>) {
    match (open(file).and_then(|file| file.tensor("x", dtype)), expected) {
        (Ok(tensor), Ok(values)) => assert_eq!((tensor.dtype(), &tensor.to_f32_vec().unwrap()[..]), (dtype, values)),
        (Err(error), Err(cause)) => assert!(error.to_string().contains(cause), "{error}"),
        (found, _) => panic!("expected {expected:?}, found {found:?}"),
    }
}

#[test]
fn every_type_and_shape_round_trips() {
    use DType::*;
    let mut tensors = Vec::new();
    for dtype in [U8, F32, Bf16, F16, Bfp8, Bfp4, I32, U32, U16, Bool] {
        for (shape, values) in [(&[3, 1][..], &[0.0, 1.0, 6.0][..]), (&[], &[2.0]), (&[2, 0], &[])] {
            tensors.push((format!("{dtype} {shape:?} é"), Tensor::from_f32(dtype, shape, values).unwrap()));
        }
    }
    let folder = tempfile::tempdir().unwrap();
    for name in ["all.safetensors", "all.npz"] {
        let path = folder.path().join(name);
        TensorFile::write(&path, tensors.iter().map(|(name, tensor)| (name, tensor))).unwrap();
        let file = TensorFile::open(&path).unwrap();
        assert_eq!(file.names().count(), tensors.len());
        for (name, tensor) in &tensors {
            assert_eq!(&file.tensor(name, tensor.dtype()).unwrap(), tensor, "{name}");
        }
    }
}

#[test]
fn a_file_can_be_replaced_by_its_own_tensors() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("x.safetensors");
    let original = Tensor::from_slice(&[2], &[1.5, 2.5_f32]).unwrap();
    TensorFile::write(&path, [("x", &original)]).unwrap();
    let read = TensorFile::open(&path).unwrap().tensor("x", DType::F32).unwrap();
    TensorFile::write(&path, [("renamed", &read)]).unwrap();
    assert_eq!(read, original);
    assert_eq!(TensorFile::open(&path).unwrap().tensor("renamed", DType::F32).unwrap(), original);
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn wide_and_narrow_types_are_converted_by_value() {
    let doubles = [1.5_f64, -2.0].map(f64::to_le_bytes).concat();
    let longs = [-7_i64, 1 << 40].map(i64::to_le_bytes).concat();
    check(&safetensors("F64", "[2]", &doubles), DType::Bf16, Ok(&[1.5, -2.0]));
    check(&safetensors("I64", "[1]", &longs[..8]), DType::I32, Ok(&[-7.0]));
    check(&safetensors("I64", "[2]", &longs), DType::F32, Ok(&[-7.0, 2f32.powi(40)]));
    check(&safetensors("I64", "[2]", &longs), DType::I32, Err("1099511627776 at [1] does not fit si32"));
    check(&safetensors("I8", "[2]", &[0xFF, 3]), DType::I32, Ok(&[-1.0, 3.0]));
    check(&safetensors("BOOL", "[2]", &[1, 0]), DType::Bf16, Ok(&[1.0, 0.0]));
    check(&safetensors("F8_E5M2", "[1]", &[0]), DType::F32, Err("elements of type F8_E5M2 are not supported"));
}

#[test]
fn npz_may_be_compressed_column_major_or_big_endian() {
    let little = [1_i64, 2, 3, 4, 5, 6].map(i64::to_le_bytes).concat();
    let big = [1.5_f32, -2.0].map(f32::to_be_bytes).concat();
    for compressed in [false, true] {
        let column_major = npz(&npy("<i8", "True", "(2, 3)", &little), compressed);
        check(&column_major, DType::U16, Ok(&[1.0, 3.0, 5.0, 2.0, 4.0, 6.0]));
        check(&npz(&npy(">f4", "False", "(2,)", &big), compressed), DType::F32, Ok(&[1.5, -2.0]));
        check(&npz(&npy("|u1", "False", "()", &[9]), compressed), DType::F32, Ok(&[9.0]));
    }
}

#[test]
fn bad_files_say_what_is_wrong() {
    let array = |descr, shape| npz(&npy(descr, "False", shape, &[0; 4]), false);
    let whole = safetensors("F32", "[1]", &[0; 4]);
    for (file, cause) in [
        (Vec::new(), "the file is empty"),
        (b"arg0 = [1, 2, 3]".to_vec(), "it is not a safetensors"),
        (whole[..whole.len() - 1].to_vec(), "damaged or cut short"),
        (npy("<f4", "False", "(1,)", &[0; 4]), "it has `données`"),
        (zip_with("archive/data.pkl", b"N.", CompressionMethod::Stored), "torch.save"),
        (
            zip_with("y.npy", &npy("<f4", "False", "()", &[0; 4]), CompressionMethod::Stored),
            "no tensor `x`; it has `y`",
        ),
        (array("<f4", "(2,)"), "shape 2 takes 8 bytes, but there are 4"),
        (array("<f4", "(-1,)"), "header is malformed"),
        (array("<f4", "(4294967296, 4294967296)"), "too many elements"),
        (array("|O", "(1,)"), "not supported"),
        (array("<V2", "(2,)"), "bfloat16"),
    ] {
        check(&file, DType::F32, Err(cause));
    }
    let error = TensorFile::open(tempfile::tempdir().unwrap().path()).unwrap_err().to_string();
    assert!(error.contains("directory"), "{error}");
}

#[test]
fn no_damaged_byte_causes_a_panic() {
    let array = npy("<i2", "True", "(2, 2)", &[1; 8]);
    for file in [safetensors("I16", "[2,2]", &[1; 8]), npz(&array, false), npz(&array, true), checkpoint(STATE_DICT)] {
        let read = |bytes: &[u8]| open(bytes).and_then(|file| file.tensor("x", DType::F32));
        for position in 0..file.len() {
            assert!(read(&file[..position]).is_err(), "cut at {position}");
            let mut damaged = file.clone();
            damaged[position] ^= 0xFF;
            assert!(read(&damaged).map_or(true, |tensor| tensor.shape() == [2, 2]), "changed at {position}");
        }
    }
}

#[test]
fn no_damaged_pickle_causes_a_panic() {
    let input = [&[FileKind::Pickle as u8], STATE_DICT].concat();
    assert!(check_file(&input));
    let mut refused = 0;
    for position in 1..input.len() {
        let mut damaged = input.clone();
        damaged[position] = damaged[position].wrapping_add(1);
        refused += usize::from(!check_file(&damaged));
    }
    assert!(refused > input.len() / 4, "only {refused} were refused");
}

#[test]
fn a_flipped_bit_in_an_npz_is_found() {
    let mut file = npz(&npy("<f4", "False", "(1,)", b"DATA"), false);
    let position = file.windows(4).position(|window| window == b"DATA").unwrap();
    file[position] ^= 1;
    check(&file, DType::F32, Err("checksum"));
}

#[test]
fn a_file_that_is_rewritten_gives_the_old_values_or_an_error() {
    let folder = tempfile::tempdir().unwrap();
    let original = Tensor::from_slice(&[50_000], &[1.5_f32; 50_000]).unwrap();
    for name in ["x.safetensors", "x.npz"] {
        let path = folder.path().join(name);
        TensorFile::write(&path, [("x", &original)]).unwrap();
        let file = TensorFile::open(&path).unwrap();
        let read = file.tensor("x", DType::F32).unwrap();
        std::fs::write(&path, "short").unwrap();
        assert_eq!(read, original);
        assert!(file.tensor("x", DType::F32).unwrap_err().to_string().contains("changed after it was opened"));
    }
}

#[test]
fn errors_have_a_kind_and_a_source() {
    let absent = TensorFile::open("absent.npz").unwrap_err();
    assert_eq!(absent.kind(), ErrorKind::Io);
    assert_eq!(absent.source().unwrap().downcast_ref::<std::io::Error>().unwrap().kind(), std::io::ErrorKind::NotFound);
    assert_eq!(open(b"text").unwrap_err().kind(), ErrorKind::Input);
}

/// `{"x": storage[1:].view(2, 2).t(), "run": os.system("exit 1")}`, in protocol 2.
const STATE_DICT: &[u8] = b"\x80\x02ccollections\nOrderedDict\nq\x00)R(U\x01xctorch._utils\n_rebuild_tensor_v2\n\
    ((U\x07storagectorch\nByteStorage\nU\x010U\x03cpuK\x05tQK\x01K\x02K\x02\x86K\x01K\x02\x86\x89h\x00)RtR\
    U\x03runcos\nsystem\nU\x06exit 1\x85Ru.";

fn checkpoint(pickle: &[u8]) -> Vec<u8> {
    keep_file_seed(FileKind::Pickle, pickle);
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, contents) in [("model/data.pkl", pickle), ("model/data/0", &[0, 1, 2, 3, 4])] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(contents).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_state_dict_is_read_as_data_alone() {
    check(&checkpoint(STATE_DICT), DType::F32, Ok(&[1.0, 3.0, 2.0, 4.0]));
    assert_eq!(open(&checkpoint(STATE_DICT)).unwrap().names().collect::<Vec<_>>(), ["x"]);
    let mut past_the_end = STATE_DICT.to_vec();
    let offset = past_the_end.windows(3).position(|window| window == b"QK\x01").unwrap() + 2;
    past_the_end[offset] = 2;
    check(&checkpoint(&past_the_end), DType::F32, Err("outside its storage"));
    // A list that holds itself.
    check(&checkpoint(b"]q\x00h\x00a."), DType::F32, Err("no dictionary or list of tensors"));
}
