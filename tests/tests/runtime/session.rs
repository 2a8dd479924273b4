//! Arguments that last from run to run, and memory that is only lent. The Python package's tests have more.

use ttnn_runtime::{DType, ErrorKind, Inputs, Interrupt, Loan, Session, Stop, Tensor, TensorFile, Watch};

use ttnn_tests::running::Program;

const ACCUMULATE: &str = "func main(%total: 1xf32, %x: 1xf32)
                            %sum = add(%total, %x) : 1xf32
                            copy(%sum, %total)
                            return %sum";

fn scalars(values: &[f32]) -> Inputs {
    Inputs::default().by_position(values.iter().map(|&value| Tensor::from_slice(&[1], &[value]).unwrap()).collect())
}

fn first_result(session: &mut Session<'_>, values: &[f32]) -> f32 {
    session.run(&scalars(values), &mut Watch::new()).unwrap().results[0].to_f32_vec().unwrap()[0]
}

#[test]
fn an_updated_argument_stays_until_it_is_given_again() {
    let program = Program::new("1x1", ACCUMULATE);
    let mut session = Session::new(program.planner().plan().unwrap()).unwrap();
    let start = TensorFile::in_memory("the start", [("arg0".to_owned(), Tensor::from_slice(&[1], &[10]).unwrap())]);
    session.keep(&Inputs::default().with(start)).unwrap();
    assert_eq!(first_result(&mut session, &[1.]), 11.);
    assert_eq!(first_result(&mut session, &[2.]), 13.);
    assert_eq!(first_result(&mut session, &[100., 3.]), 103.);
    assert_eq!(first_result(&mut session, &[4.]), 107.);
}

#[test]
fn a_run_that_fails_after_an_update_leaves_no_older_value() {
    let failing = ACCUMULATE.replace("return %sum", "%root = sqrt(%sum) : 1xf32\nreturn %root");
    let program = Program::new("1x1", &failing);
    let mut session = Session::new(program.planner().plan().unwrap()).unwrap();
    assert_eq!(first_result(&mut session, &[1., 3.]), 2.);
    session.run(&scalars(&[-5., 1.]), &mut Watch::new().stop(Stop::AtNan)).unwrap_err();
    assert!(session.updated().unwrap().is_empty());
}

#[test]
fn an_interrupt_stops_a_run_and_loses_nothing() {
    let program = Program::new("1x1", ACCUMULATE);
    let mut session = Session::new(program.planner().plan().unwrap()).unwrap();
    first_result(&mut session, &[1., 2.]);
    let interrupt = Interrupt::new();
    session.set_interrupt(interrupt.clone());
    interrupt.raise();
    assert_eq!(session.run(&scalars(&[4.]), &mut Watch::new()).unwrap_err().kind(), ErrorKind::Interrupted);
    session.set_interrupt(Interrupt::new());
    assert_eq!(first_result(&mut session, &[8.]), 11.);
}

#[test]
fn a_loan_is_read_in_place_until_it_ends() {
    static BYTES: [u8; 4] = [1, 2, 3, 4];
    let loan = Loan::new(BYTES.as_slice());
    let row = loan.tensor(DType::U8, &[2, 2]).unwrap().outer_entry(1).unwrap();
    assert!(row.is_lent() && !row.unlent().unwrap().is_lent());
    assert!(std::ptr::eq(row.bytes(), &BYTES[2..]));
    loan.end().unwrap();
    assert!(!std::ptr::eq(row.bytes(), &BYTES[2..]));
    assert_eq!(row.bytes(), [3, 4]);
}
