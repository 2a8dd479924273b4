//! The card rules of matmuls.
