//! For the tests that hold the library to a release.

/// Compiles only if each type has all the traits.
macro_rules! have {
    ([$($bounds:tt)+] $($type:ty),+) => {{
        fn check<T: $($bounds)+>() {}
        $(check::<$type>();)+
    }};
}
