//! Clients that stall do not keep what the others need.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use crate::support::*;

/// Opens a connection, and sends the start of a request.
fn begin(server: &Server, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    // It ends a test that would hang.
    stream.set_read_timeout(Some(Duration::from_secs(120))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

fn post_head(path: &str, length: usize) -> String {
    format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n")
}

/// All that the server sends, until it hangs up.
fn rest_of(mut stream: TcpStream) -> String {
    let mut answer = String::new();
    stream.read_to_string(&mut answer).unwrap();
    answer
}

#[test]
fn connections_that_are_silent_idle_or_do_not_read_are_closed() {
    let server = Database::sqlite().serve();
    let large = review([]).to_string() + &" ".repeat(15_000_000);
    let id = text(&server.submit("agent=a", &large)["result"]["id"]);
    let get = |path: &str| format!("GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let mut download = begin(&server, &get(&format!("/api/v1/results/{id}/raw")));
    download.read_exact(&mut [0; 1]).unwrap();
    let silent = begin(&server, "");
    let unfinished = begin(&server, "GET /healthz HTTP/1.1\r\nHo");
    let idle = begin(&server, &get("/healthz"));

    assert_eq!([rest_of(silent), rest_of(unfinished)], ["", ""]);
    assert!(rest_of(idle).ends_with("ok\n"));
    // Two of these deadlines outlast that of a reply.
    assert_eq!(rest_of(begin(&server, "")), "");
    assert!(rest_of(download).len() < large.len());
}

#[test]
fn sign_ins_that_stall_take_nothing_from_the_others() {
    let server = Database::sqlite().serve();
    let mut stalled: Vec<_> =
        (0..512).map(|_| begin(&server, &post_head("/signin", 100))).collect();
    wait_until("every permit is taken", || server.request("POST", "/signin", "").status == 503);
    server.submit("agent=a", review([leak()]));
    assert!(rest_of(stalled.remove(0)).starts_with("HTTP/1.1 503"));

    drop(stalled);
    let large = || server.request("POST", "/signin", "x".repeat(300_000));
    wait_until("a permit is free", || large().status != 503);
    large().expect(413, "16384");
}

#[test]
fn slow_uploads_lose_their_turns() {
    let server = Database::sqlite().serve();
    let start =
        post_head(&format!("/api/v1{R}/results?agent=slow"), 900_000) + &" ".repeat(300_000);
    let slow = at_once(6, |_| begin(&server, &start));
    server.submit("agent=a", review([leak()]).to_string() + &" ".repeat(300_000));
    let answers: Vec<_> = slow.into_iter().map(rest_of).collect();
    assert!(answers.iter().any(|answer| answer.contains("too slowly")), "{answers:?}");
}

#[test]
fn large_replies_that_nobody_reads_take_only_so_much_room() {
    let server = Database::sqlite().serve();
    let entry = with(leak(), serde_json::json!({"trace": "x".repeat(15_000_000)}));
    let id = text(&server.submit("agent=a", review([entry]))["result"]["id"]);
    let request = format!("GET /api/v1/results/{id} HTTP/1.1\r\nHost: localhost\r\n\r\n");
    let mut stalled = Vec::new();
    let mut statuses = Vec::new();
    for _ in 0..9 {
        let mut stream = begin(&server, &request);
        let mut start = [0; 12];
        stream.read_exact(&mut start).unwrap();
        statuses.push(String::from_utf8_lossy(&start[9..]).into_owned());
        stalled.push(stream);
    }
    assert_eq!(statuses, [["200"; 8].as_slice(), &["503"]].concat());
    assert_eq!(server.verdict(), "CHANGES_NEEDED");

    drop(stalled);
    wait_until("room", || server.call("GET", &format!("/results/{id}"), "").status == 200);
}
