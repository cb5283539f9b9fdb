//! What all of a provider's responses have in common.

use planproof_model::provider::{
    ApplyResponse, EphemeralResponse, ImportResponse, PlanResponse, ReadResponse, StoreResponse, ValueResponse,
};
use planproof_model::{Diagnostics, Marks, Value};

pub(super) trait Answer {
    fn diagnostics_mut(&mut self) -> &mut Diagnostics;

    /// What the trace shows of it.
    fn shown(&self) -> Option<Value>;
}

impl Answer for Diagnostics {
    fn diagnostics_mut(&mut self) -> &mut Diagnostics {
        self
    }

    fn shown(&self) -> Option<Value> {
        None
    }
}

macro_rules! answers {
    ($($response:ty: $shown:expr;)*) => {$(
        impl Answer for $response {
            fn diagnostics_mut(&mut self) -> &mut Diagnostics {
                &mut self.diagnostics
            }

            fn shown(&self) -> Option<Value> {
                let shown: fn(&Self) -> Option<Value> = $shown;
                shown(self)
            }
        }
    )*};
}

answers! {
    ReadResponse: |it| Some(it.state.clone());
    PlanResponse: |it| Some(it.planned.clone());
    ApplyResponse: |it| Some(it.state.clone());
    ImportResponse: |it| it.objects.first().map(|object| object.state.clone());
    ValueResponse: |it| Some(it.value.clone());
    EphemeralResponse: |it| Some(it.value.clone().marked(Marks::EPHEMERAL));
    StoreResponse: |_| None;
}
