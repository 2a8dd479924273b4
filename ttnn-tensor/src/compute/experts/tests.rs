use super::*;
use crate::compute::samples::{counting, tensor, values};

/// Four tokens with two slots. Chip 1 holds experts 1 and 3.
fn assignments() -> Assignments {
    let choices = Choices::new(&tensor(&[4, 2], &[3., 1., 0., 2., 0., 3., 3., 3.])).unwrap();
    let placement = Placement::new(Mapping::Owners, &tensor(&[1, 4], &[0., 1., 0., 1.]), 2).unwrap();
    Assignments::new(1, &[0, 1], &choices, &placement, 2).unwrap()
}

#[test]
fn scores_and_sparsity_are_those_of_the_local_experts() {
    assert_eq!(values(&local_scores(&counting(&[4, 4]), &assignments()).unwrap()), [1., 3., 0., 0., 0., 11., 0., 15.]);
    assert_eq!(values(&sparsity(&assignments(), 3).unwrap()), [1., 1., 0., 1.]);
}

#[test]
fn a_ledger_has_the_words_of_the_kernel() {
    const END: u32 = u32::MAX;
    let scores = tensor(&[4, 2], &[1., 2., 0., 0., 0., 1., 2., 0.]);
    let ledger = Ledger::new(&assignments(), &scores, [&[1, 4], &[1, 32], &[2, 10]]).unwrap();
    assert_eq!(ledger.counts.words::<u32>(), [1, 3, 0, 0]);
    let records = [
        [0, 1, 0, 0x4000, 0x3F80, 0, 0, 0],
        [2, 3, 1, 0, 0x3F80, 0, 0, 0],
        [3, 3, 0, 0, 0x4000, 0, 0, 0],
        [END, 0, 0, 0, 0, 0, 0, 0],
    ];
    assert_eq!(ledger.records.words::<u32>(), records.concat());
    assert_eq!(
        ledger.tokens.words::<u32>(),
        [[0, 0, END, 0, 0, 0, 0, 0, 0, 0], [0, 0, 2, 0, 3, 0, END, 0, 0, 0]].concat()
    );
    assert_eq!(ledger.assignments(4).unwrap().by_expert, assignments().by_expert);
}

#[test]
fn dense_outputs_are_shared_out_over_the_grid() {
    let layout = DenseLayout { rows: 2, columns: 2 };
    let pack = |shape: &[usize]| values(&layout.pack(&counting(&[2, 4, 2]), &assignments(), shape).unwrap());
    assert_eq!(pack(&[4, 1, 4]), [[0., 0., 8., 12.], [1., 0., 9., 13.], [0., 0., 14., 0.], [0., 0., 15., 0.]].concat());
    assert_eq!(pack(&[8, 2]), [0., 1., 0., 0., 8., 9., 12., 13., 0., 0., 0., 0., 14., 15., 0., 0.]);
}

#[test]
fn a_mapping_that_does_not_fit_is_refused() {
    let placement = Placement::new(Mapping::OneHot, &tensor(&[2, 1], &[1., 1.]), 1).unwrap();
    let assign = |expert: f32, room| {
        let choices = Choices::new(&tensor(&[1, 1], &[expert])).unwrap();
        Assignments::new(0, &[0], &choices, &placement, room).unwrap_err().to_string()
    };
    assert_eq!(assign(2.0, 2), "expert 2 is out of range: there are 2");
    assert_eq!(assign(1.0, 1), "the mapping puts 2 experts on chip 0, which has room for 1");
}

#[test]
fn a_mapping_in_order_fills_one_chip_after_another() {
    assert_eq!(values(&Mapping::OneHot.in_order(&[4, 2], 2).unwrap()), [1., 0., 1., 0., 0., 1., 0., 1.]);
    assert_eq!(values(&Mapping::Owners.in_order(&[2, 4], 2).unwrap()), [0., 0., 1., 1., 0., 0., 1., 1.]);
}
