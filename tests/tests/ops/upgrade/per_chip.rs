//! The `identity` kind of `mesh_shard`.

use super::collectives::mesh_shard;
use super::{check_program, check_refused, programs};

/// `IN` and `OUT` stand for the attributes of the two directions.
pub(super) fn expand(template: &str) -> String {
    let attributes = |direction| format!("<{{{}}}>", mesh_shard(direction, "identity", "-1, 0"));
    template.replace("IN", &attributes("full_to_shard")).replace("OUT", &attributes("shard_to_full"))
}

pub(super) const CACHED_WEIGHT: &str = "
    func weight(%w: «4¦2»x2xf32/host)
      %device = get_device() : device
      %moved = to_device(%w, %device) : «4¦2»x2xf32«
      %piece = mesh_shard(%moved, %device) IN : 2x2xf32
      deallocate(%moved)¦»
      return «%piece¦%moved»
    func main(%w: «4¦2»x2xf32/host)
      %device = get_device() : device
      %piece = ttcore.load_cached(%w) <{callee = @weight}> : 2x2xf32
      %y = neg(%piece) : 2x2xf32«
      %whole = mesh_shard(%y, %device) OUT : 4x2xf32
      deallocate(%y)¦»
      return «%whole¦%y»";

#[test]
fn the_chain_is_retyped_back_to_the_argument() {
    check_program("2  identity `mesh_shard` removed", &expand(CACHED_WEIGHT));
}

#[test]
fn only_the_last_deallocate_stays() {
    check_program(
        "1  `deallocate` dropped",
        &expand(
            "func main(%x: «4¦2»x2xf32, %device: device)«
               %piece = mesh_shard(%x, %device) IN : 2x2xf32
               deallocate(%x)¦»
               %y = neg(«%piece¦%x») : 2x2xf32
               deallocate(«%piece¦%x»)
               return %y",
        ),
    );
}

#[test]
fn a_tensor_has_one_shape_on_a_chip() {
    let old = |second_use: &str| {
        let text = format!(
            "func main(%x: 4x2xf32, %device: device)\nmesh_shard(%x, %device) IN : 2x2xf32\n{second_use}\nreturn"
        );
        programs(&expand(&text))[0].clone()
    };
    check_refused(&old("mesh_shard(%x, %device) IN : 1x2xf32"), "both [2, 2] and [1, 2]");
    check_refused(&old("reshape(%x) {shape = [8 : i32]} : 8xf32"), "each chip holds only a piece");
}
