//! What must pass through unchanged, by every way there is.

use std::sync::atomic::Ordering::SeqCst;

use http_body_util::BodyExt;
use http_body_util::channel::Channel;
use hyper::Version;
use hyper::header::HeaderMap;
use hyper_util::rt::TokioIo;
use planproof_intercept::Body;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::api::{body, gzip, signature};
use crate::client::{Client, Via, bytes};

#[tokio::test]
async fn each_piece_of_a_stream_arrives_before_the_next_is_sent() {
    for client in Client::of_every_kind().await {
        let (mut sender, stream) = Channel::new(1);
        sender.send_data("first".into()).await.unwrap();
        let mut echo = client.send(client.request("POST", "/echo").body(stream.boxed()).unwrap()).await.unwrap();
        assert_eq!(echo.frame().await.unwrap().unwrap().into_data().unwrap(), "first");
        let so_far = client.proxy.take_exchanges().remove(0).response_body;
        assert_eq!((&*so_far.text, so_far.is_partial), ("first", true));
        sender.send_data("second".into()).await.unwrap();
        drop(sender);
        assert_eq!(bytes(echo).await, b"second");
    }
}

#[tokio::test]
async fn a_large_body_passes_whole_and_only_its_start_is_kept() {
    let large = "0123456789abcdefg".repeat(200_000);
    for client in Client::of_every_kind().await {
        assert!(client.call("PUT", "/large", &large).await.unwrap() == (200, large.clone()));
        let exchange = client.proxy.take_exchanges().remove(0);
        let kept = Body { text: large[..Body::CAP].into(), size: large.len() as u64, is_partial: true };
        assert!(exchange.request_body == kept && exchange.response_body == kept);
    }
}

#[tokio::test]
async fn http2_stays_http2_with_its_trailers() {
    for client in Client::of_every_kind().await.into_iter().filter(|it| it.version == Version::HTTP_2) {
        let trailers = HeaderMap::from_iter([("grpc-status".parse().unwrap(), 0.into())]);
        let (mut sender, stream) = Channel::new(1);
        sender.send_trailers(trailers.clone()).await.unwrap();
        drop(sender);
        let echo = client.send(client.request("POST", "/echo").body(stream.boxed()).unwrap()).await.unwrap();
        assert_eq!(echo.headers()["x-version"], "HTTP/2.0");
        assert_eq!(echo.into_body().collect().await.unwrap().trailers(), Some(&trailers));
    }
}

#[tokio::test]
async fn a_compressed_answer_is_decompressed_for_the_record_only() {
    for client in Client::of_every_kind().await {
        let answer = client.send(client.request("POST", "/gzip").body(body("plain")).unwrap()).await.unwrap();
        assert_eq!(answer.headers()["content-encoding"], "gzip");
        assert_eq!(bytes(answer).await, gzip(b"plain"));
        assert_eq!(client.proxy.take_exchanges()[0].response_body.text, "plain");
    }
}

#[tokio::test]
async fn a_signature_over_the_host_the_target_and_the_body_holds() {
    let target = "/signed/a%2Fb//../c?z=1&a=%20+";
    for client in Client::of_every_kind().await {
        for (host, status) in [(client.origin.authority(), 200), ("another".into(), 403)] {
            let request = client.request("PUT", target).header("authorization", signature("PUT", &host, target, b"x"));
            assert_eq!(client.send(request.body(body("x")).unwrap()).await.unwrap().status(), status);
        }
    }
}

#[tokio::test]
async fn an_api_with_a_name_is_called_by_it_unless_the_request_is_signed() {
    let client = Client::new("https://api.localhost", Via::Route, Version::HTTP_11).await;
    let (own, ours) = (&client.api.url["https://".len()..], &*client.origin.authority());
    for (target, name, value, host) in [
        ("/echo", "authorization", "Bearer t", own),
        ("/echo", "authorization", "Hawk mac=t", ours),
        ("/echo", "x-signature", "t", ours),
        ("/echo?X-Amz-Signature=t", "accept", "*/*", ours),
    ] {
        let request = client.request("GET", target).header(name, value).body(body("")).unwrap();
        assert_eq!(client.send(request).await.unwrap().headers()["x-host"], host, "{target} {name}: {value}");
    }
}

#[tokio::test]
async fn a_redirect_is_not_followed_and_leads_back_through_the_proxy() {
    for client in Client::of_every_kind().await {
        let (api, seen) = (&client.api.url, &client.origin);
        let as_the_api_sees_us = format!("{}://{}/b", api.split(':').next().unwrap(), seen.authority());
        for (given, expected) in [
            ("/b".to_owned(), "/b".to_owned()),
            (format!("{api}/b?c=d"), format!("{seen}/b?c=d")),
            (as_the_api_sees_us, format!("{seen}/b")),
            (format!("{api}/b?X-Amz-Signature=1"), format!("{api}/b?X-Amz-Signature=1")),
            ("https://other.localhost/b".to_owned(), "https://other.localhost/b".to_owned()),
        ] {
            let answer = client.send(client.request("POST", "/redirect").body(body(given)).unwrap()).await.unwrap();
            assert_eq!((answer.status().as_u16(), answer.headers()["location"].to_str().unwrap()), (307, &*expected));
        }
    }
}

#[tokio::test]
async fn a_connection_can_be_upgraded() {
    for client in Client::of_every_kind().await.into_iter().filter(|it| it.version == Version::HTTP_11) {
        let request = client.request("GET", "/upgrade").header("connection", "upgrade").header("upgrade", "echo");
        let answer = client.send(request.body(body("")).unwrap()).await.unwrap();
        let mut stream = TokioIo::new(hyper::upgrade::on(answer).await.unwrap());
        stream.write_u32(42).await.unwrap();
        assert_eq!(stream.read_u32().await.unwrap(), 42);
    }
}

#[tokio::test]
async fn the_connection_to_the_api_is_kept() {
    for client in Client::of_every_kind().await {
        for _ in 0..3 {
            assert_eq!(client.call("PUT", "/a", "b").await, Some((200, "b".into())));
        }
        assert_eq!(client.api.connections.load(SeqCst), 1);
    }
}
