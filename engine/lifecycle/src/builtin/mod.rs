//! The provider built into Terraform: `terraform_data`, `terraform_remote_state` and three functions.

mod remote_state;

use std::sync::{Arc, LazyLock};

use planproof_lang::terraform_provider::{decode_tfvars, encode_expr, encode_tfvars};
use planproof_model::address::Mode;
use planproof_model::provider::*;
use planproof_model::schema::{Attribute, Block, Capabilities, Function, Parameter, ProviderSchema, Schema};
use planproof_model::{Diagnostic, Diagnostics, Path, Type, Value};

type Random = Arc<dyn Fn() -> u64 + Send + Sync>;

/// The provider that the engine uses unless it is given another for it. `random` is behind the ids of `terraform_data`.
pub fn builtin_provider(random: Random) -> Arc<dyn Provider> {
    Arc::new(Builtin { random })
}

struct Builtin {
    random: Random,
}

static DATA: LazyLock<Arc<Schema>> = LazyLock::new(|| {
    let block = Block::new()
        .with("id", Attribute::new(Type::String).computed())
        .with("input", Attribute::new(Type::Dynamic).optional())
        .with("output", Attribute::new(Type::Dynamic).computed())
        .with("triggers_replace", Attribute::new(Type::Dynamic).optional());
    Arc::new(block.into())
});

static SCHEMA: LazyLock<Arc<ProviderSchema>> = LazyLock::new(|| {
    let mut schema = ProviderSchema::default().capabilities(Capabilities::default().move_resource_state(true));
    schema.resources.insert("terraform_data", DATA.clone());
    schema.data_sources.insert("terraform_remote_state", remote_state::schema());
    for (name, parameter, takes, returns) in [
        ("encode_tfvars", "value", Type::Dynamic, Type::String),
        ("encode_expr", "value", Type::Dynamic, Type::String),
        ("decode_tfvars", "src", Type::String, Type::Dynamic),
    ] {
        let parameter = Parameter::default().name(parameter).allow_null(true).allow_unknown(takes == Type::Dynamic);
        let function = Function::default().parameters([parameter.ty(takes)]).returns(returns);
        schema.functions.insert(name.into(), Arc::new(function));
    }
    Arc::new(schema)
});

fn member(object: &Value, name: &str) -> Value {
    object.get(name).cloned().unwrap_or_default()
}

fn data(id: Value, input: Value, output: Value, triggers_replace: Value) -> Value {
    Value::object_of(DATA.block.ty(), [id, input, output, triggers_replace])
}

fn refuse(summary: impl ToString) -> Diagnostics {
    Diagnostic::error(summary.to_string(), "").into()
}

#[async_trait]
impl Provider for Builtin {
    async fn schema(&self) -> Result<Arc<ProviderSchema>, Diagnostics> {
        Ok(SCHEMA.clone())
    }

    async fn validate(&self, request: ValidateRequest) -> Diagnostics {
        if request.mode == Mode::Data {
            return remote_state::validate(&request.config);
        }
        let is_set = |name: &&str| !member(&request.config, name).is_null();
        let read_only = |name| Diagnostic::error(format!("{name:?} attribute is read-only"), "").with_path(name);
        ["id", "output"].into_iter().filter(is_set).map(read_only).collect()
    }

    async fn upgrade_state(&self, request: UpgradeRequest) -> ValueResponse {
        match request.stored.decode(DATA.block.ty()) {
            Ok(value) => ValueResponse::default().value(value),
            Err(why) => ValueResponse::default().diagnostics(refuse(why)),
        }
    }

    async fn move_state(&self, request: MoveRequest) -> ReadResponse {
        let refused = |summary: &str| ReadResponse::default().diagnostics(refuse(summary));
        if !request.source_provider.ends_with("hashicorp/null") {
            return refused("Unsupported source provider for move operation");
        }
        if request.source_type_name != "null_resource" {
            return refused("Unsupported source resource type for move operation");
        }
        let ty = Type::object([("id", Type::String), ("triggers", Type::map(Type::String))]);
        let source = match request.source_state.decode(&ty) {
            Ok(source) => source,
            Err(why) => return refused(&why.to_string()),
        };
        let triggers = member(&source, "triggers").entries().map(|entries| Value::object(entries.to_vec()));
        let none = Value::default;
        ReadResponse::default().state(data(member(&source, "id"), none(), none(), triggers.unwrap_or_default()))
    }

    async fn read(&self, request: ReadRequest) -> ReadResponse {
        ReadResponse::default().state(request.state)
    }

    async fn plan(&self, PlanRequest { prior, proposed, .. }: PlanRequest) -> PlanResponse {
        let (input, triggers) = (member(&proposed, "input"), member(&proposed, "triggers_replace"));
        let pending = Value::unknown(input.ty().clone());
        if prior.is_null() || member(&prior, "triggers_replace") != triggers {
            let output = if input.is_null() { input.clone() } else { pending };
            let planned = data(Value::unknown(Type::String).not_null(), input, output, triggers);
            return PlanResponse::default().planned(planned).requires_replace([Path::from("triggers_replace")]);
        }
        let is_same = member(&prior, "input") == input;
        PlanResponse::default().planned(if is_same {
            proposed
        } else {
            data(member(&proposed, "id"), input, pending, triggers)
        })
    }

    async fn apply(&self, ApplyRequest { planned, .. }: ApplyRequest) -> ApplyResponse {
        if planned.is_null() {
            return ApplyResponse::default().state(planned);
        }
        let known = |name| Some(member(&planned, name)).filter(|value| !value.is_unknown());
        let id = known("id").unwrap_or_else(|| {
            planproof_model::uuid_text(u128::from((self.random)()) << 64 | u128::from((self.random)())).into()
        });
        let input = member(&planned, "input");
        let output = known("output").unwrap_or_else(|| input.clone());
        ApplyResponse::default().state(data(id, input, output, member(&planned, "triggers_replace")))
    }

    async fn import(&self, request: ImportRequest) -> ImportResponse {
        let state = data(request.id.into(), Value::default(), Value::default(), Value::default());
        ImportResponse::default().objects([ImportedObject::default().type_name(request.type_name).state(state)])
    }

    async fn read_data(&self, request: ConfigRequest) -> ValueResponse {
        // The engine has no other place for the working folder, which a provider binary would be started in.
        let folder = request.provider_meta.as_str().unwrap_or(".");
        match remote_state::read(&request.config, folder.as_ref()) {
            Ok(value) => ValueResponse::default().value(value),
            Err(errors) => ValueResponse::default().diagnostics(errors),
        }
    }

    async fn call_function(&self, request: FunctionRequest) -> Result<Value, FunctionError> {
        match (request.name.as_str(), &request.arguments[..]) {
            ("encode_tfvars", [value]) => encode_tfvars(value),
            ("encode_expr", [value]) => encode_expr(value),
            ("decode_tfvars", [text]) => decode_tfvars(text),
            _ => Err(FunctionError::new("exactly one argument is required")),
        }
    }
}
