//! Walks that skip, stop and edit.

use ttnn_ir::{Order, Walk};

use super::*;

const TREE: &str = r#"
    "t.a"() ({ "t.b"() : () -> () }, { "t.c"() ({ "t.d"() : () -> () }) : () -> () }) : () -> ()
    "t.e"() : () -> ()"#;

/// The last letter of each op that is visited, and what the walk returns. The module is `m`.
fn visited(order: Order, answer: impl Fn(char) -> Walk<u8>) -> (String, Option<u8>) {
    let (ctx, module) = read(TREE);
    let mut letters = String::new();
    let result = module.walk_with(&ctx, order, |op| {
        let letter = op.name(&ctx).split_once('.').unwrap().1.chars().next().unwrap();
        letters.push(letter);
        answer(letter)
    });
    (letters, result)
}

#[test]
fn walks_go_in_either_order_and_can_skip_or_stop() {
    let at = |wanted, answer| move |letter| if letter == wanted { answer } else { Walk::Continue };
    assert_eq!(visited(Order::Pre, |_| Walk::Continue), ("mabcde".into(), None));
    assert_eq!(visited(Order::Post, |_| Walk::Continue), ("bdcaem".into(), None));
    assert_eq!(visited(Order::Pre, at('c', Walk::Skip)), ("mabce".into(), None));
    assert_eq!(visited(Order::Post, at('c', Walk::Skip)), ("bdcaem".into(), None));
    assert_eq!(visited(Order::Pre, at('c', Walk::Stop(7))), ("mabc".into(), Some(7)));
    assert_eq!(visited(Order::Post, at('c', Walk::Stop(7))), ("bdc".into(), Some(7)));

    let (ctx, module) = read(TREE);
    let names: Vec<_> = module.walk_post_order(&ctx).map(|op| op.name(&ctx)).collect();
    assert_eq!(names, ["t.b", "t.d", "t.c", "t.a", "t.e", "builtin.module"]);
}

#[test]
fn a_walk_survives_the_erasure_of_any_op() {
    for order in [Order::Pre, Order::Post] {
        let (mut ctx, module) = read(TREE);
        let later = find(&ctx, module, "t.e");
        module.walk_mut(&mut ctx, order, |ctx, op| -> Walk {
            assert_ne!(op, later);
            if op.name(ctx) == "t.c" {
                op.erase(ctx);
                later.erase(ctx);
            }
            Walk::Continue
        });
        let left: Vec<_> = module.walk(&ctx).map(|op| op.name(&ctx)).collect();
        assert_eq!(left, ["builtin.module", "t.a", "t.b"]);
    }
}
