//! Clients that stall, and a server that does.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use serde_json::json;
use sqlx::{Connection, PgConnection};
use tokio::time::sleep;

use super::Figures;
use super::requests::{document, finding, review_path};
use super::sizes::long_text;
use crate::server::Server;
use crate::subject::Subject;

/// Longer than any deadline that the server gives a client.
const PATIENCE: Duration = Duration::from_secs(35);

pub async fn stalled_downloads(server: &Server) -> Result<Figures> {
    let body = json!({"findings": [], "log": long_text(0, 15_000_000)});
    let path = format!("{}/results?agent=a", review_path("raw", "1"));
    let answer = server.post_json(&path, &body).await?;
    let id = answer["result"]["id"].as_str().context("no result")?;
    let path = format!("/api/v1/results/{id}/raw");
    let request = format!("GET {path} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
    let streams = open(server, 200, &request)?;
    sleep(PATIENCE).await;
    let whole = server.time_get(&path).await?.as_millis();
    let mut cut_off = 0;
    for mut stream in streams {
        let mut received = Vec::new();
        // A reset is a way of being cut off too.
        let _ = stream.read_to_end(&mut received);
        cut_off += usize::from(received.len() < 15_000_000);
    }
    let label = "of 200 that stall on 15 MB, cut off; one that does not";
    Ok(vec![(label.into(), format!("{cut_off}; {whole} ms"))])
}

pub async fn slow_clients(server: &Server) -> Result<Figures> {
    rlimit::increase_nofile_limit(4_096)?;
    let head = |path: &str, length: usize| {
        format!("POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n")
    };
    let results = format!("{}/results?agent=a", review_path("slow", "1"));
    let silent = open(server, 1_100, "")?;
    let mut trickling = open(server, 512, &head("/signin", 1_000))?;
    trickling.extend(open(server, 6, &(head(&results, 900_000) + &" ".repeat(300_000)))?);

    let trickle = async {
        for _ in 0..PATIENCE.as_secs() {
            trickling.retain_mut(|stream| stream.write_all(b" ").is_ok());
            server.time_get("/readyz").await?;
            sleep(Duration::from_secs(1)).await;
        }
        Ok(())
    };
    let upload = document([finding("src/a.rs", 1, &long_text(0, 400_000))]);
    let (_, upload) = tokio::try_join!(trickle, server.time_post(&results, upload))?;
    let is_open = |mut stream: &TcpStream| !matches!(stream.read(&mut [0]), Ok(0));
    let still_open = trickling.len() + silent.iter().filter(|stream| is_open(stream)).count();
    let label = "of 1,618 that are slow or silent, left after 35 s; a large upload beside them";
    Ok(vec![(label.into(), format!("{still_open}; {:.1} s", upload.as_secs_f64()))])
}

/// A second server is stopped while it holds a review's lock.
pub async fn paused_server(subject: &Subject) -> Result<Figures> {
    if !subject.url.starts_with("postgres") {
        return Ok(Vec::new());
    }
    let paused = Server::start(&subject.url).await?;
    let results = |agent: &str| format!("{}/results?agent={agent}", review_path("paused", "1"));
    paused.time_post(&results("first"), document([])).await?;
    let mut blocker = PgConnection::connect(&subject.url).await?;
    sqlx::raw_sql("BEGIN; SELECT 1 FROM reviews WHERE name = '1' FOR UPDATE")
        .execute(&mut blocker)
        .await?;
    let pause_and_write = async {
        sleep(Duration::from_millis(500)).await;
        paused.process.signal("STOP")?;
        blocker.close().await?;
        let written = subject.server.time_post(&results("other"), document([])).await;
        paused.process.signal("CONT")?;
        written
    };
    let path = results("cut-short");
    let (cut_short, written) =
        tokio::join!(paused.status_of(Method::POST, &path, document([])), pause_and_write);
    ensure!(cut_short? == 503, "the paused write was not cut short");
    Ok(vec![("the other server writes again".into(), format!("{:.1} s", written?.as_secs_f64()))])
}

fn open(server: &Server, count: usize, start: &str) -> Result<Vec<TcpStream>> {
    let mut streams = Vec::new();
    for _ in 0..count {
        let mut stream = TcpStream::connect(server.url.trim_start_matches("http://"))?;
        stream.set_read_timeout(Some(Duration::from_secs(1)))?;
        stream.write_all(start.as_bytes())?;
        streams.push(stream);
    }
    Ok(streams)
}
