//! Labels, buttons, choices with values, pads whose y is up, and formulas for a buffer's size.
