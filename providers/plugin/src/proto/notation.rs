//! The short notation that the messages and calls are written in.

/// Turns `Name { NUMBER field: KIND, ... }` into a struct that derives `prost::Message`.
///
/// A kind is a scalar, a message, `[KIND]` for a repeated one, `(optional SCALAR)`, or
/// `(lazy MESSAGE)` for a message that stays encoded until it is needed.
macro_rules! messages {
    ($($(#[$doc:meta])* $name:ident { $($fields:tt)* })*) => {
        $(message!([$(#[$doc])* pub(crate) struct $name] [] $($fields)*);)*
    };
}

macro_rules! message {
    ([$($head:tt)*] [$($done:tt)*]) => {
        #[derive(Clone, PartialEq, prost::Message)]
        $($head)* { $($done)* }
    };
    ($head:tt $done:tt $tag:tt $field:ident: $kind:tt, $($rest:tt)*) => {
        field_kind!($kind, $head $done $tag $field [$($rest)*]);
    };
    (@field [$($prost:tt)*] [$($type:tt)*] $head:tt [$($done:tt)*] $tag:tt $field:ident [$($rest:tt)*]) => {
        message!($head [$($done)* #[prost($($prost)*, tag = $tag)] pub $field: $($type)*,] $($rest)*);
    };
}

#[rustfmt::skip]
macro_rules! field_kind {
    (bool, $($next:tt)*) => { message!(@field [bool] [bool] $($next)*); };
    (int32, $($next:tt)*) => { message!(@field [int32] [i32] $($next)*); };
    (int64, $($next:tt)*) => { message!(@field [int64] [i64] $($next)*); };
    (string, $($next:tt)*) => { message!(@field [string] [String] $($next)*); };
    (bytes, $($next:tt)*) => { message!(@field [bytes = "bytes"] [bytes::Bytes] $($next)*); };
    ((optional int64), $($next:tt)*) => { message!(@field [int64, optional] [Option<i64>] $($next)*); };
    ((optional string), $($next:tt)*) => { message!(@field [string, optional] [Option<String>] $($next)*); };
    ((lazy $of:ident), $($next:tt)*) => { field_kind!(bytes, $($next)*); };
    ([(lazy $of:ident)], $($next:tt)*) => { message!(@field [bytes = "bytes", repeated] [Vec<bytes::Bytes>] $($next)*); };
    ([string], $($next:tt)*) => { message!(@field [string, repeated] [Vec<String>] $($next)*); };
    ([$of:ident], $($next:tt)*) => { message!(@field [message, repeated] [Vec<super::$of>] $($next)*); };
    ($of:ident, $($next:tt)*) => { message!(@field [message, optional] [Option<super::$of>] $($next)*); };
}

/// Turns `Name(Request) -> Response;` into a type that implements [`Call`](super::Call).
/// `Name or OldName` gives the name in version 5, where that differs.
macro_rules! calls {
    ($($name:ident $(or $old:ident)? ($request:ident) -> $response:ident;)*) => {$(
        pub(crate) struct $name;

        impl super::Call for $name {
            type Request = super::$request;
            type Response = super::$response;
            const NAME_5: &str = first_name!($($old)? $name);
            const NAME: &str = stringify!($name);
            const PATH_5: &str = concat!("/tfplugin5.Provider/", first_name!($($old)? $name));
            const PATH: &str = concat!("/tfplugin6.Provider/", stringify!($name));
        }
    )*};
}

macro_rules! first_name {
    ($first:ident $($other:ident)?) => {
        stringify!($first)
    };
}
