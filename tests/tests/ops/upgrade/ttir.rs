//! Older TTIR.

use super::{check, upgrade, versions};

#[track_caller]
fn check_body(rule: &str, body: &str) {
    let template = format!("func.func @main(%x: !x, %w: tensor<4xf32>, %i: tensor<1xi32>) -> !x {{\n{body}\n}}");
    let [old, new] = versions(&template.replace("!x", "tensor<1x1x4x4xf32>"));
    check(rule, &old, &new);
    assert_eq!(upgrade(&new).unwrap().summary, "");
}

#[test]
fn destinations_go_with_the_ops_that_made_them() {
    let rule = "TTIR destination";
    let with_empty = |op: &str| format!("«%e = ttir.empty() : !x¦»\n%y = {op} -> !x\nreturn %y : !x");
    check_body(rule, &with_empty(r#""ttir.add"(%x, %x«, %e¦») : (!x, !x«, !x¦»)"#));
    check_body(rule, &with_empty(r#""ttir.linear"(%x, %x«, %e¦») : (!x, !x«, !x¦»)"#));
    check_body(rule, &with_empty(r#""ttir.concat"(%x«, %e¦») <{dim = 0 : si32}> : (!x«, !x¦»)"#));
    check_body(
        rule,
        &with_empty(
            r#""ttir.rms_norm"(%x, %w«, %e¦») <{normalized_shape = array<i64: 4>,
               operandSegmentSizes = array<i32: 1, 1, 0«, 1¦»>}> : (!x, tensor<4xf32>«, !x¦»)"#,
        ),
    );
    check_body(
        rule,
        &with_empty(
            r#""ttir.scaled_dot_product_attention"(%x, %x, %x«, %e¦»)
               «¦<{operandSegmentSizes = array<i32: 1, 1, 1, 0, 0>}>» : (!x, !x, !x«, !x¦»)"#,
        ),
    );
    check_body(rule, "%y = \"ttir.neg\"(%x«, %x¦») : (!x«, !x¦») -> !x\nreturn %y : !x");
}

#[test]
fn a_bias_of_the_result_s_type_is_no_destination() {
    let current = r#"func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
      %y = "ttir.linear"(%x, %x, %x) : (tensor<4x4xf32>, tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
      return %y : tensor<4x4xf32>
    }"#;
    assert_eq!(upgrade(current).unwrap().summary, "");
}

#[test]
fn a_cache_is_updated_in_place() {
    check_body(
        "in place",
        r#"«%y = ¦»"ttir.fill_cache"(%x, %x) <{batch_offset = 0 : i32}> : (!x, !x) -> «!x¦()»
           return «%y¦%x» : !x"#,
    );
}

#[test]
fn an_identity_shard_makes_its_argument_per_chip() {
    let [old, new] = versions(
        r#"func.func @main(%x: tensor<«8¦4»xf32>) -> tensor<4xf32> {
             «%own = "ttir.mesh_shard"(%x) <{shard_dims = array<i64: -1, 0>, shard_shape = array<i64: 2>,
                 shard_direction = #ttcore.shard_direction<full_to_shard>, shard_type = #ttcore.shard_type<identity>}>
                 : (tensor<8xf32>) -> tensor<4xf32>¦»
             %y = "ttir.neg"(«%own¦%x») : (tensor<4xf32>) -> tensor<4xf32>
             return %y : tensor<4xf32>
           }"#,
    );
    check("identity `mesh_shard`", &old, &new);
}
