//! What the log holds, and when.

use planproof_intercept::{Access, Body, Exchange, Proxy};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::api::{body, gzip};
use crate::client::{Client, Via, bytes, connect};

#[tokio::test]
async fn an_exchange_is_there_at_once_with_no_credential_in_it() {
    for client in Client::of_every_kind().await {
        let mut request = client.request("POST", "/echo?page=2&access_token=hunter2").header("idempotency-key", "7");
        for name in ["authorization", "x-vault-token", "x-api-key", "cookie", "private-token"] {
            request = request.header(name, "hunter2");
        }
        bytes(client.send(request.body(body("sent")).unwrap()).await.unwrap()).await;
        let [it] = &client.proxy.take_exchanges()[..] else { panic!() };
        assert_eq!(it.url, format!("{}/echo?page=2&access_token=(masked)", client.api.url));
        assert_eq!((it.path(), it.api_status, it.seen_status, it.is_forwarded), ("/echo", Some(200), Some(200), true));
        assert_eq!((&*it.request_body.text, &*it.response_body.text), ("sent", "sent"));
        assert!(it.request_headers.contains(&("idempotency-key".into(), "7".into())));
        let stored = serde_json::to_string(it).unwrap();
        assert!(!stored.contains("hunter2"), "{stored}");
        assert_eq!(&serde_json::from_str::<Exchange>(&stored).unwrap(), it);
        assert_eq!((client.proxy.take_exchanges(), client.proxy.requests()), (vec![], 1));
    }
}

#[tokio::test]
async fn a_post_to_an_operation_that_looks_something_up_is_a_read() {
    let client = Client::plain().await;
    for (method, path, access) in [
        ("LIST", "/a", Access::Read),
        ("POST", "/shop.Orders/GetOrder", Access::Read),
        ("POST", "/shop.Orders/CreateOrder", Access::Write),
        ("POST", "/Listeners", Access::Write),
        ("PUT", "/names/GetOrder", Access::Write),
    ] {
        client.status(method, path).await;
        assert_eq!(client.proxy.take_exchanges()[0].access, access, "{method} {path}");
    }
}

#[tokio::test]
async fn a_body_that_unpacks_to_much_is_kept_only_to_the_cap() {
    let client = Client::plain().await;
    let request = client.request("PUT", "/a").header("content-encoding", "gzip");
    client.send(request.body(body(gzip(&vec![b'a'; 2 * Body::CAP]))).unwrap()).await.unwrap();
    let kept = client.proxy.take_exchanges().remove(0).request_body;
    assert_eq!((kept.text.len(), kept.is_partial), (Body::CAP, true));
}

#[tokio::test]
async fn what_the_api_did_is_recorded_after_the_client_has_left() {
    let client = Client::plain().await;
    let mut stream = connect(&client.origin).await;
    stream.write_all(b"POST /slow HTTP/1.1\r\nHost: a\r\n\r\n").await.unwrap();
    client.api.slow.0.notified().await;
    stream.shutdown().await.unwrap();
    assert!(stream.read_u8().await.is_err());
    assert_eq!(client.proxy.take_exchanges(), []);
    client.api.slow.1.notify_one();
    let it = loop {
        match client.proxy.take_exchanges().pop() {
            Some(it) => break it,
            None => tokio::task::yield_now().await,
        }
    };
    assert_eq!((it.api_status, it.seen_status, &*it.response_body.text), (Some(201), None, r#"{"id":"id1"}"#));
}

#[tokio::test]
async fn an_api_that_is_not_trusted_gives_a_502_that_says_so() {
    let mut client = Client::new("https://127.0.0.1", Via::Route, hyper::Version::HTTP_11).await;
    client.proxy = Proxy::start().unwrap();
    client.origin = planproof_intercept::find_endpoints(&client.proxy.route(&client.api.url).unwrap()).remove(0);
    let (status, text) = client.call("GET", "/a", "").await.unwrap();
    assert!(status == 502 && text.contains("invalid peer certificate"), "{status} {text}");
    let it = client.proxy.take_exchanges().remove(0);
    assert_eq!((it.is_forwarded, it.error), (false, Some(text)));
}
