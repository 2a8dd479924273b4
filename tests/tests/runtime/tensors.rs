//! Making, sharing and converting tensors.

use ttnn_runtime::{DType, Tensor};

#[test]
fn a_reshape_shares_data_until_one_side_is_written() {
    let original = Tensor::from_slice(&[2, 2], &[1, 2, 3, 4]).unwrap();
    let mut view = original.reshape(&[4]).unwrap();
    assert!(std::ptr::eq(view.as_slice::<i32>().unwrap(), original.as_slice().unwrap()));
    view.as_mut_slice().unwrap()[0] = 9;
    assert_eq!(view.as_slice::<i32>().unwrap(), [9, 2, 3, 4]);
    assert_eq!(original.as_slice::<i32>().unwrap(), [1, 2, 3, 4]);
}

#[test]
fn a_reshape_regroups_block_floats() {
    let rows = Tensor::from_f32(DType::Bfp4, &[2, 1], &[4.0, 0.25]).unwrap();
    assert_eq!(rows.to_f32_vec().unwrap(), [4.0, 0.25]);
    assert_eq!(rows.reshape(&[2]).unwrap().to_f32_vec().unwrap(), [4.0, 0.0]);
}

#[test]
fn reused_memory_is_zeroed() {
    drop(Tensor::from_slice(&[1 << 16], &vec![7u32; 1 << 16]).unwrap());
    let zeros = Tensor::zeros(DType::U32, &[1 << 16]).unwrap();
    assert!(zeros.as_slice::<u32>().unwrap().iter().all(|&value| value == 0));
}

#[test]
fn conversions_truncate_saturate_and_wrap() {
    let floats = Tensor::from_slice(&[5], &[-2.9, 0.5, 300.7, 1e20, f32::NAN]).unwrap();
    assert_eq!(floats.cast(DType::I32).unwrap().as_slice::<i32>().unwrap(), [-2, 0, 300, i32::MAX, 0]);
    assert_eq!(floats.cast(DType::U8).unwrap().as_slice::<u8>().unwrap(), [0, 0, 255, 255, 0]);
    assert_eq!(floats.cast(DType::Bool).unwrap().as_slice::<u8>().unwrap(), [1; 5]);
    let integers = Tensor::from_slice(&[2], &[-1, 16_777_217]).unwrap();
    assert_eq!(integers.cast(DType::U32).unwrap().as_slice::<u32>().unwrap(), [u32::MAX, 16_777_217]);
    assert_eq!(integers.cast(DType::U16).unwrap().as_slice::<u16>().unwrap(), [u16::MAX, 1]);
}

#[test]
fn misuse_is_an_error() {
    let message = |result: ttnn_runtime::Result<Tensor>| result.unwrap_err().to_string();
    let x = Tensor::zeros(DType::Bf16, &[2, 3]).unwrap();
    assert_eq!(message(x.reshape(&[7])), "cannot reshape 2x3 to 7");
    assert_eq!(x.as_slice::<f32>().unwrap_err().to_string(), "the tensor holds bf16, not f32");
    assert_eq!(message(Tensor::from_slice(&[3], &[1u8])), "shape 3 needs 3 values, but there are 1");
    assert!(message(Tensor::zeros(DType::F32, &[usize::MAX, 0, 2])).contains("too many elements"));
    assert!(message(Tensor::zeros(DType::F32, &[1 << 25, 1 << 25])).contains("the host is out of memory"));
}
