//! Finding and rewriting the URLs in a text.

use planproof_intercept::{Origin, Proxy, find_endpoints, rewrite_endpoints};

#[test]
fn only_the_scheme_the_host_and_the_port_change() {
    let new = Origin { is_https: false, host: "new".into(), port: 1 };
    for (text, found, rewritten) in [
        ("http://127.0.0.1:8200", "http://127.0.0.1:8200", "http://new:1"),
        ("url = \"HTTPS://A.test:443/v1/${x}\"\r\n", "https://a.test", "url = \"http://new:1/v1/${x}\"\r\n"),
        ("é https://me:p%40@[::1]:9?q", "https://[::1]:9", "é http://me:p%40@new:1?q"),
        ("[http://a,http://b,http://a]", "http://a http://b", "[http://new:1,http://new:1,http://new:1]"),
    ] {
        assert_eq!(find_endpoints(text).iter().map(Origin::to_string).collect::<Vec<_>>().join(" "), found);
        assert_eq!(rewrite_endpoints(text, |_| Some(new.clone())), rewritten);
    }
    for text in
        ["http://", "http://a:${port}", "https://a.${b}", "git+https://a", "http://a:99999", "http://[", "http://aé"]
    {
        assert_eq!(find_endpoints(text), [], "{text}");
    }
}

#[test]
fn an_api_has_one_route() {
    let proxy = Proxy::start().unwrap();
    let routed = proxy.route("https://api.localhost/v1").unwrap();
    assert!(routed.starts_with("http://127.0.0.1:") && routed.ends_with("/v1"), "{routed}");
    assert_eq!(proxy.route_all("a = https://api.localhost:443/v1").unwrap(), format!("a = {routed}"));
    assert_eq!(proxy.route(&routed).unwrap(), routed);
    assert!(proxy.route("api.localhost").is_err());
}
