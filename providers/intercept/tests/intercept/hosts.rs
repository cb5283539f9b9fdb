//! Only named hosts are reached.
#![cfg(target_os = "linux")]

use std::sync::atomic::Ordering::SeqCst;

use planproof_intercept::Proxy;

use crate::api::Api;
use crate::client::ask_proxy;

#[tokio::test]
async fn a_host_that_was_not_named_is_refused_and_remembered() {
    let (named, other) = (Api::start("http://127.0.0.1").await, Api::start("http://127.0.0.1").await);
    let (proxy, address) = (named.proxy(), &other.url["http://".len()..]);
    let routed = proxy.route(&named.url).unwrap();
    for url in [&named.url, &routed] {
        assert_eq!(ask_proxy(&proxy, "GET", &format!("{url}/echo")).await.status(), 200);
    }
    assert_eq!(ask_proxy(&proxy, "GET", &format!("{}/echo", other.url)).await.status(), 403);
    assert_eq!(ask_proxy(&proxy, "CONNECT", address).await.status(), 403);
    assert_eq!(proxy.refused_hosts(), [address]);
    assert_eq!((proxy.take_exchanges().len(), other.connections.load(SeqCst)), (2, 0));
}

/// A tunnel in which nothing is asked connects to nothing.
#[tokio::test]
async fn a_host_is_named_with_or_without_its_port_or_by_its_domain() {
    let proxy = Proxy::start().unwrap();
    for host in ["Any.localhost", "one.localhost:8443", "*.all.localhost"] {
        proxy.allow(host).unwrap();
    }
    for (host, status) in [
        ("any.localhost:1", 200),
        ("sub.any.localhost:1", 403),
        ("one.localhost:8443", 200),
        ("one.localhost:443", 403),
        ("a.b.all.localhost:443", 200),
        ("small.localhost:443", 403),
    ] {
        assert_eq!(ask_proxy(&proxy, "CONNECT", host).await.status(), status, "{host}");
    }
    assert!(["", "*", "a b", "a:b"].iter().all(|host| proxy.allow(host).is_err()));
}

#[test]
fn the_authority_ends_with_its_proxy() {
    let proxy = Proxy::start().unwrap();
    let (_, file) = proxy.environment().unwrap().into_iter().find(|(name, _)| name == "SSL_CERT_FILE").unwrap();
    assert!(!std::fs::read_to_string(&file).unwrap().contains("PRIVATE KEY"));
    drop(proxy);
    assert!(!std::fs::exists(file).unwrap());
}
