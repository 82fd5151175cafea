//! Mesa's TGSI.
