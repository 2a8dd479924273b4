//! The card rules of convolutions, pools and attention.
