//! Number formats and tile order, bit for bit against vectors from Tenstorrent's `ttnn`.

use std::path::Path;

use ttnn_runtime::{DType, Tensor};
use ttnn_tests::corpus;

use crate::tensor_files::{npz, open};

const FORMATS: [(&str, DType); 3] = [("bf16", DType::Bf16), ("bfp8", DType::Bfp8), ("bfp4", DType::Bfp4)];

fn vector(corpus: &Path, name: &str, dtype: DType) -> Tensor {
    let npy = std::fs::read(corpus.join(format!("numerics/{name}.npy"))).unwrap();
    open(&npz(&npy, false)).unwrap().tensor("x", dtype).unwrap()
}

fn bits(tensor: &Tensor) -> Vec<u32> {
    tensor.to_f32_vec().unwrap().into_iter().map(f32::to_bits).collect()
}

#[test]
#[ignore = "needs the corpus"]
fn host_conversions_match_the_library() {
    let corpus = corpus();
    for case in ["normal", "wide", "ties", "zeros", "denormal", "huge", "nonfinite", "unaligned"] {
        let input = vector(&corpus, &format!("{case}.input"), DType::F32);
        for (format, dtype) in FORMATS {
            let converted = input.cast(dtype).unwrap();
            if dtype.is_block_float() || case == "unaligned" {
                let raw = vector(&corpus, &format!("{case}.{format}.raw"), DType::U8);
                assert!(converted.to_tile_bytes().unwrap() == raw.as_slice::<u8>().unwrap(), "{case}.{format}.raw");
            }
            let expected = bits(&vector(&corpus, &format!("{case}.{format}"), DType::F32));
            for (index, (found, expected)) in bits(&converted).into_iter().zip(expected).enumerate() {
                assert!(found == expected, "{case}.{format}[{index}] is {found:#x}, not {expected:#x}");
            }
        }
    }
}

#[test]
#[ignore = "needs the corpus"]
fn tile_order_and_padding_match_the_library() {
    let corpus = corpus();
    let counting = Tensor::from_slice(&[2, 40, 70], &(1..=5600).collect::<Vec<i32>>()).unwrap();
    let expected = vector(&corpus, "tile_order.2x40x70", DType::I32);
    let expected: Vec<u8> = expected.as_slice::<i32>().unwrap().iter().flat_map(|value| value.to_le_bytes()).collect();
    assert!(counting.to_tile_bytes().unwrap() == expected);

    let cases = std::fs::read(corpus.join("numerics/padding.json")).unwrap();
    for case in serde_json::from_slice::<Vec<serde_json::Value>>(&cases).unwrap() {
        let shape: Vec<usize> = serde_json::from_value(case["shape"].clone()).unwrap();
        for (format, dtype) in FORMATS {
            let size = Tensor::zeros(dtype, &shape).unwrap().to_tile_bytes().unwrap().len();
            assert_eq!(size, case[format!("{format}_bytes")], "{shape:?} {format}");
        }
    }
}

/// The block is the one from tt-metal#17237.
#[test]
fn host_and_device_encode_blocks_differently() {
    let block = Tensor::from_slice(&[3], &[1.0, 0.4375, 0.039_062_5_f32]).unwrap();
    let values = |tensor: ttnn_runtime::Result<Tensor>| tensor.unwrap().to_f32_vec().unwrap();
    assert_eq!(values(block.cast(DType::Bfp8)), [1.0, 0.4375, 0.03125]);
    assert_eq!(values(block.cast(DType::Bfp4)), [1.0, 0.5, 0.0]);
    assert_eq!(values(block.cast_on_device(DType::Bfp8)), [1.0, 0.4375, 0.046875]);
    assert_eq!(values(block.cast_on_device(DType::Bfp4)), [1.0, 0.25, 0.0]);

    // Only the device rounds before it picks the exponent.
    let almost_two = Tensor::from_slice(&[1], &[-1.999_f32]).unwrap();
    assert_eq!(values(almost_two.cast(DType::Bfp8)), [-1.984_375]);
    assert_eq!(values(almost_two.cast_on_device(DType::Bfp8)), [-2.0]);
}

#[test]
fn encoded_blocks_survive_either_encoder() {
    let values: Vec<f32> = (0..5 * 37).map(|i| (i as f32).sin() * (i % 7) as f32).collect();
    for dtype in [DType::Bfp8, DType::Bfp4] {
        let encoded = Tensor::from_f32(dtype, &[5, 37], &values).unwrap();
        let decoded = encoded.cast(DType::Bf16).unwrap();
        assert_eq!(decoded.cast(dtype).unwrap(), encoded);
        assert_eq!(decoded.cast_on_device(dtype).unwrap(), encoded);
    }
}
