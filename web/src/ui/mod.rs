//! Parts that several pages share. Each returns an `AnyView`, which keeps types and builds small.

mod address;
mod charts;
mod controls;
mod findings;
mod form;
mod layout;
mod load;
mod log;
mod marks;
mod picker;
mod terms;
mod verification;
mod words;

pub use self::address::*;
pub use self::charts::*;
pub use self::controls::*;
pub use self::findings::*;
pub use self::form::*;
pub use self::layout::*;
pub use self::load::*;
pub use self::log::*;
pub use self::marks::*;
pub use self::picker::*;
pub use self::terms::*;
pub use self::verification::*;
pub use self::words::*;
