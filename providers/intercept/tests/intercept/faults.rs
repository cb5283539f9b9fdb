//! Each fault, and the rules that aim them.

use std::io::ErrorKind;

use planproof_intercept::{Fault, Proxy, Rule};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::api::body;
use crate::client::{Client, connect};

#[tokio::test]
async fn a_made_up_status_keeps_the_request_from_the_api() {
    use Fault::{Forbidden, ServerError, TooManyRequests, Unauthorized, Unavailable};
    let client = Client::plain().await;
    let all = [(TooManyRequests, 429), (ServerError, 500), (Unavailable, 503), (Unauthorized, 401), (Forbidden, 403)];
    for (fault, status) in all {
        client.proxy.arm(Rule::from(fault).retry_after(3));
        let answer = client.send(client.request("POST", "/things").body(body("new")).unwrap()).await.unwrap();
        assert_eq!(answer.status(), status);
        assert_eq!(answer.headers().get("retry-after").is_some_and(|it| it == "3"), status == 429);
        let it = client.proxy.take_exchanges().remove(0);
        assert_eq!(
            (it.fault, it.is_forwarded, it.api_status, it.seen_status),
            (Some(fault), false, None, Some(status))
        );
        assert_eq!(it.request_body.text, "new");
    }
    assert!(client.api.objects.lock().unwrap().is_empty());
}

#[tokio::test]
async fn a_reset_comes_before_the_api_and_a_lost_answer_after() {
    for client in Client::of_every_kind().await {
        for (fault, objects) in [(Fault::Reset, 0), (Fault::LostAnswer, 1)] {
            client.proxy.arm(fault);
            assert_eq!(client.call("POST", "/things", "new").await, None);
            assert_eq!(client.api.objects.lock().unwrap().len(), objects);
        }
        let [reset, lost] = &client.proxy.take_exchanges()[..] else { panic!() };
        assert_eq!((reset.is_forwarded, reset.seen_status, reset.fault), (false, None, Some(Fault::Reset)));
        assert_eq!((lost.is_forwarded, &*lost.response_body.text), (true, r#"{"id":"id1"}"#));
        assert!(lost.to_string().ends_with("/things: no answer, though the API said 201 (injected: a lost answer)"));
    }
}

#[tokio::test]
async fn a_reset_is_one_of_tcp() {
    let client = Client::plain().await;
    client.proxy.arm(Fault::Reset);
    let mut stream = connect(&client.origin).await;
    stream.write_all(b"GET / HTTP/1.1\r\nHost: a\r\n\r\n").await.unwrap();
    assert_eq!(stream.read_u8().await.unwrap_err().kind(), ErrorKind::ConnectionReset);
}

#[tokio::test]
async fn only_an_answer_to_what_took_effect_is_lost() {
    let client = Client::plain().await;
    client.proxy.arm(Fault::LostAnswer.on_write());
    assert_eq!(client.status("POST", "/refuse").await, 400);
    assert_eq!(client.call("POST", "/things", "").await, None);
    assert_eq!(client.proxy.disarm(), 1);
}

#[tokio::test]
async fn only_what_was_just_made_is_not_found() {
    let client = Client::plain().await;
    for path in ["/things/known", "/unrelated"] {
        client.status("PUT", path).await;
    }
    client.status("GET", "/things/known").await;
    client.proxy.arm(Fault::NotFoundAfterWrite.on_read().times(3));
    for (method, path, status) in [
        ("PUT", "/things/known", 200),
        ("GET", "/things/known", 200),
        ("POST", "/parents/1/children", 201),
        ("GET", "/unrelated", 200),
        ("GET", "/things/id3", 404),
        ("PUT", "/named", 200),
        ("GET", "/named", 404),
        ("DELETE", "/things/known", 200),
        ("PUT", "/things/known", 200),
        ("GET", "/things/known", 404),
        ("GET", "/things/id3", 200),
    ] {
        assert_eq!(client.status(method, path).await, status, "{method} {path}");
    }
}

#[tokio::test]
async fn a_read_after_a_write_gets_the_old_body() {
    let client = Client::plain().await;
    let read = async || client.call("GET", "/a", "").await.unwrap().1;
    client.call("PUT", "/a", "old").await;
    client.proxy.arm(Fault::StaleAfterWrite.on_read().skip(1));
    assert_eq!([read().await, read().await], ["old", "old"]);
    client.call("PUT", "/a", "new").await;
    assert_eq!([read().await, read().await, read().await], ["new", "old", "new"]);
    assert_eq!(client.proxy.disarm(), 1);
}

#[tokio::test]
async fn a_rule_counts_only_the_requests_that_it_applies_to() {
    let client = Client::plain().await;
    let any = Rule::from(Fault::ServerError);
    for (rule, expected) in [
        (any.clone(), "x....."),
        (any.clone().skip(1).times(2), ".xx..."),
        (any.clone().skip(4).always(), "....xx"),
        (any.path("/b").always(), "..xx.."),
        (Fault::ServerError.on_read().skip(1), "...x.."),
        (Fault::ServerError.on_write().always(), "x.x.x."),
    ] {
        client.proxy.arm(rule.clone());
        let mut hits = String::new();
        for (method, path) in ["/a", "/b", "/c"].into_iter().flat_map(|path| [("PUT", path), ("GET", path)]) {
            hits.push(if client.status(method, path).await == 500 { 'x' } else { '.' });
        }
        assert_eq!(hits, expected, "{rule}");
        assert_eq!(client.proxy.disarm() as usize, expected.matches('x').count());
        assert_eq!(client.status("PUT", "/b").await, 200);
    }
}

#[test]
fn a_rule_is_stored_as_plain_data() {
    let rule = Fault::LostAnswer.on_write().skip(1);
    let text = r#"{"fault":"lost-answer","on":"write","skip":1,"times":1,"retry_after":0}"#;
    assert_eq!(serde_json::to_string(&rule).unwrap(), text);
    assert_eq!(serde_json::from_str::<Rule>(text).unwrap(), rule);
}

#[test]
#[should_panic = "expected a 500 on read 1, but it hit none of the 0 requests"]
fn a_step_that_meets_no_fault_fails() {
    Proxy::start().unwrap().during(Fault::ServerError.on_read(), || ());
}
