//! What only the API's own data can show.

use mycloud::Api;

use crate::features::Scratch;

#[test]
fn tokens_are_closed_even_when_the_apply_fails() {
    let scratch = Scratch::new();
    let config = scratch.config(
        r#"ephemeral "mycloud_token" "t" { scope = "admin" }
        resource "mycloud_server" "web" {
          name          = "web"
          root_password = ephemeral.mycloud_token.t.value
        }
        resource "mycloud_deployment" "app" { server_name = "not-${mycloud_server.web.name}" }"#,
    );
    let mut tf = scratch.harness();
    let failure = tf.expect_error(config, "There is no server named");
    assert!(failure.trace().to_string().contains("mycloud_token"));
    assert_eq!(Api::new(scratch.file()).request(|account| account.tokens.len()).expect("the file is sound"), 0);
}
