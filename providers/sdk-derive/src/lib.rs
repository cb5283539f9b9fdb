//! The derive macro of planproof-sdk.
