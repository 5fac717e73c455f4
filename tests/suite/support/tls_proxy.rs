//! A proxy on loopback that ends TLS, and adds no header.

use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio_rustls::TlsAcceptor;

use super::{Server, program, run, wait};

pub struct TlsProxy {
    pub url: String,
    task: JoinHandle<()>,
}

impl TlsProxy {
    pub fn before(server: &Server) -> Self {
        let acceptor = TlsAcceptor::from(Arc::new(self_signed()));
        let behind = server.url.trim_start_matches("http://").to_owned();
        wait(async {
            let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
            let url = format!("https://{}", listener.local_addr().unwrap());
            let task = tokio::spawn(async move {
                while let Ok((client, _)) = listener.accept().await {
                    tokio::spawn(forward(acceptor.clone(), client, behind.clone()));
                }
            });
            Self { url, task }
        })
    }
}

impl Drop for TlsProxy {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn forward(acceptor: TlsAcceptor, client: TcpStream, behind: String) -> std::io::Result<()> {
    let mut client = acceptor.accept(client).await?;
    tokio::io::copy_bidirectional(&mut client, &mut TcpStream::connect(behind).await?).await?;
    Ok(())
}

#[expect(deprecated, reason = "ring is the one provider that is built")]
fn self_signed() -> ServerConfig {
    let arguments = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout /dev/stdout";
    let pem = run(program("openssl").args(arguments.split(' ')), "").expect(0, "").out;
    let certificate = CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap();
    ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key)
        .unwrap()
}
