# From the repository's root: docker build -f examples/Dockerfile -t reviewdb .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY benches benches
COPY migrations migrations
COPY src src
RUN cargo build --release --locked

FROM debian:bookworm-slim
# Webhooks and PostgreSQL are checked against these authorities.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /source/target/release/reviewdb /usr/local/bin/
RUN useradd --uid 10001 reviewdb && install -d -o reviewdb /data
USER 10001
WORKDIR /data
VOLUME /data
# Compacting makes a copy of the database, which needs the volume's room.
ENV REVIEWDB_DATABASE=sqlite:///data/reviewdb.db REVIEWDB_LISTEN=0.0.0.0:7878 SQLITE_TMPDIR=/data
EXPOSE 7878
ENTRYPOINT ["reviewdb"]
CMD ["serve"]
