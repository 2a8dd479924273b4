//! Choosing experts for each token.

use super::matmul::Matmul;
use super::softmax::softmax_row;
use crate::Result;
use crate::error::{bail, ensure};
use crate::tensor::{DType, Dims, Tensor};

/// The `k` experts with the largest `input * weight + bias`, best first, and the softmax of their logits.
pub fn route(input: &Tensor, weight: &Tensor, bias: &Tensor, k: usize) -> Result<[Tensor; 2]> {
    let logits = Matmul { bias: Some(bias), ..Matmul::default() }.run(input, weight, DType::F32)?;
    let &[tokens, experts] = logits.shape() else {
        bail!("expected logits for tokens and experts, found {}", Dims(logits.shape()));
    };
    ensure!((1..=experts).contains(&k), "cannot choose {k} of {experts} experts");
    let mut indices = Tensor::zeros(DType::U32, &[tokens, k])?;
    let mut shares = Tensor::zeros(DType::F32, &[tokens, k])?;
    let rows = indices.words_mut::<u32>()?.chunks_mut(k).zip(shares.words_mut::<f32>()?.chunks_mut(k));
    for ((indices, shares), logits) in rows.zip(logits.words::<f32>().chunks(experts)) {
        let mut ranking: Vec<usize> = (0..experts).collect();
        ranking.sort_by(|&a, &b| logits[b].total_cmp(&logits[a]));
        for ((index, share), expert) in indices.iter_mut().zip(&mut *shares).zip(ranking) {
            *index = expert as u32;
            *share = logits[expert];
        }
        softmax_row(shares);
    }
    Ok([indices, shares])
}
