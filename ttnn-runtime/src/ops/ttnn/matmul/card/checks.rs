//! What the library asks of a matmul's operands and of its program config.

use ttnn_tensor::tensor::Dims;

use super::config::{Config, Scheme};
use super::{Product, Tiles, batch, batch_shape, product};
use crate::error::{Result, ensure};
use crate::ops::ttnn::element_types::{FLOATS, ensure_type};

impl Product<'_> {
    /// The rules that hold for every program.
    pub(super) fn check_operands(&self) -> Result<()> {
        for (name, operand) in [("a", self.a), ("b", self.b)] {
            ensure!(operand.is_tiled(), Refused: "'{name}' is row-major, but has to be tiled");
            ensure_type(&format!("operand '{name}'"), operand, &[FLOATS])?;
        }
        Ok(())
    }

    pub(super) fn check(&self, config: &Config) -> Result<()> {
        self.check_operands()?;
        self.check_batches(config)?;
        if config.scheme != Scheme::TileByTile {
            self.check_blocks(config)?;
            self.check_cores(config)?;
        }
        self.check_sharded_operands(config)?;
        self.check_sharded_output(config)
    }

    /// What to call the config in a message.
    pub(super) fn config_name(&self) -> &'static str {
        if self.settings.config.is_some() {
            "its program config"
        } else {
            "the program config that the library chooses"
        }
    }

    fn check_batches(&self, config: &Config) -> Result<()> {
        let name = self.config_name();
        if batch(self.b) == 1 {
            ensure!(
                config.scheme != Scheme::Apart || batch(self.a) == 1,
                Refused: "{name} cannot broadcast 'b' over the batch of 'a'; one that multicasts can"
            );
            ensure!(
                !(config.fuses_batch && self.settings.transpose_a && batch(self.a) > 1 && self.tiles().height > 1),
                Refused: "{name} has 'fuse_batch', which has to be off to transpose a batch of more than 32 columns"
            );
            return Ok(());
        }
        let [of_a, of_b] = [self.a, self.b].map(batch_shape);
        let keeps_a = config.scheme == Scheme::Rows && !self.a.is_sharded() && !self.b.is_sharded();
        ensure!(
            of_a == of_b || (keeps_a && self.repeats_a() && of_a.len() == of_b.len()),
            Refused: "its operands are {} and {}, but their batches have to be equal, unless 'b' is one matrix, or 'a' is \
            one of the same rank and no tensor is sharded",
            Dims(self.a.shape()),
            Dims(self.b.shape())
        );
        ensure!(
            !config.fuses_batch || config.scheme == Scheme::Apart,
            Refused: "{name} has 'fuse_batch', which has to be off if 'b' has a batch"
        );
        Ok(())
    }

    /// Subblocks have to make up a block, and blocks a core's share.
    fn check_blocks(&self, config: &Config) -> Result<()> {
        let name = self.config_name();
        let Tiles { height, width, depth } = config.block;
        let [subblock_height, subblock_width] = config.subblock;
        let block_names =
            if config.scheme == Scheme::Apart { ["per_core_m", "per_core_n"] } else { ["out_block_h", "out_block_w"] };
        for (part_name, part, whole_name, whole) in [
            ("in0_block_w", depth, "the number of tiles along the sums", self.tiles().depth),
            ("out_subblock_h", subblock_height, block_names[0], height),
            ("out_subblock_w", subblock_width, block_names[1], width),
            (block_names[0], height, "per_core_m", config.share[0]),
            (block_names[1], width, "per_core_n", config.share[1]),
        ] {
            ensure!(whole > 0, Refused: "{name} has {whole_name} = 0, but that has to be positive");
            ensure!(
                whole.is_multiple_of(part),
                Refused: "{name} has {part_name} = {part}, but that has to divide {whole_name}, {whole}"
            );
        }
        let precision = self.settings.precision;
        let most = precision.register_tiles();
        ensure!(
            product(config.subblock) <= most,
            Refused: "{name} has subblocks of {subblock_height}x{subblock_width} tiles, but the registers hold {most}{}",
            if precision.sums_in_f32 { " with 'fp32_dest_acc_en'" } else { "" }
        );
        Ok(())
    }

    /// There has to be a core for each share.
    fn check_cores(&self, config: &Config) -> Result<()> {
        let name = self.config_name();
        let [rows, columns] = config.grid;
        let [chip_rows, chip_columns] = self.chip.grid;
        ensure!(
            (1..=chip_rows).contains(&rows) && (1..=chip_columns).contains(&columns),
            Refused: "{name} asks for {rows} rows of {columns} cores, but the chip has {chip_rows} rows of {chip_columns}"
        );
        if config.scheme == Scheme::Apart {
            return self.check_whole_rows(config);
        }

        let height = self.dealt_height(config.fuses_batch);
        let width = self.tiles().width;
        let [share_height, share_width] = config.share;
        let down = height.div_ceil(share_height);
        let across = width.div_ceil(share_width);
        let [most_down, most_across] = match config.scheme {
            Scheme::Columns => [1, rows * columns],
            Scheme::Rows => [rows * columns, 1],
            Scheme::Grid { is_transposed: true } => [columns, rows],
            _ => [rows, columns],
        };
        ensure!(
            down <= most_down && across <= most_across,
            Refused: "{name} cuts the {height}x{width} tiles of the result into {down}x{across} shares of \
            {share_height}x{share_width}, but has cores for {most_down}x{most_across}; per_core_m and per_core_n have \
            to be at least {} and {}",
            height.div_ceil(most_down),
            width.div_ceil(most_across)
        );
        Ok(())
    }

    /// Cores that work apart each have whole rows of one matrix, or whole matrices.
    fn check_whole_rows(&self, config: &Config) -> Result<()> {
        let name = self.config_name();
        let Tiles { height, width, .. } = self.tiles();
        let [share_height, share_width] = config.share;
        ensure!(
            share_width == width,
            Refused: "{name} has per_core_n = {share_width}, but that has to be the width of the result in tiles, {width}"
        );
        let has_whole_matrices =
            share_height.is_multiple_of(height) && self.dealt_height(true).is_multiple_of(share_height);
        ensure!(
            height.is_multiple_of(share_height) || has_whole_matrices,
            Refused: "{name} gives each core {share_height} rows of tiles, but that has to divide the {height} of one \
            matrix, or be whole matrices that divide the batch"
        );
        ensure!(
            batch(self.b) == 1 || height.is_multiple_of(config.subblock[0]),
            Refused: "{name} has out_subblock_h = {}, but that has to divide the height of a matrix in tiles, {height}",
            config.subblock[0]
        );
        Ok(())
    }
}
