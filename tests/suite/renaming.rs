//! A project that is renamed stays one project.

use serde_json::json;

use crate::support::*;

on_both!(
    former_names_and_their_tokens_keep_working,
    no_write_is_lost_or_misplaced_during_renames,
    a_name_in_another_case_gives_a_warning,
);

fn former_names_and_their_tokens_keep_working(database: Database) {
    let anonymous = database.serve();
    let admin = anonymous.bearing(&database.token("--name admin --role admin"));
    let bound = anonymous.bearing(&database.token("--name shop --role admin --project shop"));
    let id = bound.report("agent=a", review([injection()]));
    admin.call("PATCH", "/projects/blog", "").json(200);
    let rename = |server: &Server, from: &str, to: &str| {
        server.call("PATCH", &format!("/projects/{from}"), json!({"name": to}))
    };
    rename(&bound, "shop", "store").expect(403, "bound");
    rename(&admin, "shop", "blog").expect(409, "another project");
    database.token("--name early --role admin --project later");
    rename(&admin, "shop", "later").expect(409, "the token early");
    rename(&admin, "shoq", "store").expect(404, "no project");
    admin
        .call("PATCH", "/projects/shop", json!({"name": "store", "extensions": "("}))
        .expect(422, "");
    rename(&admin, "shop", "store").expect(200, "");
    admin.command("settings --project shop name=acme/store", "").expect(0, "");
    rename(&admin, "blog", "store").expect(409, "had the name");

    assert_eq!(bound.report("agent=b", review([injection()])), id);
    assert_eq!(
        rows(&bound.get("/projects")["items"], "name former_names"),
        [r#"acme/store ["shop","store"]"#]
    );
    for name in ["shop", "store", "acme%2Fstore"] {
        assert_eq!(bound.get(&format!("/projects/{name}/reviews/1"))["project"], "acme/store");
        assert_eq!(
            rows(&bound.get(&format!("/findings?project={name}"))["items"], "id"),
            [id.as_str()]
        );
        assert_eq!(admin.get(&format!("/stats/reviews?project={name}"))["total"]["reviews"], 1);
    }
    assert_eq!(bound.status(&id), "open");
    bound.call("GET", "/projects/blog", "").expect(404, "");
    database
        .command(&format!("gate --project shop --review 1 --database {}", database.url))
        .expect(1, "BLOCKING");
    database.command_with("redact --project shop", "coupon_code").expect(0, "1 review");
    rename(&admin, "store", "shop").expect(200, "");
    assert_eq!(rows(&admin.get("/projects")["items"], "name"), ["blog", "shop"]);
    database.assert_intact();
}

fn no_write_is_lost_or_misplaced_during_renames(database: Database) {
    let servers = [database.serve(), database.serve()];
    servers[0].submit("agent=first", "[]");
    at_once(4, |writer| {
        for number in 0..10 {
            let server = &servers[writer % 2];
            if writer == 0 {
                server
                    .call("PATCH", "/projects/shop", json!({"name": format!("shop-{number}")}))
                    .json(200);
                continue;
            }
            let path = format!("{R}/results?agent=a{writer}-{number}");
            wait_until("the write", || match server.call("POST", &path, "[]") {
                reply if reply.status == 503 => false,
                reply => reply.json(201).is_object(),
            });
        }
    });
    assert_eq!(rows(&servers[0].get("/projects")["items"], "name"), ["shop-9"]);
    assert_eq!(items(&servers[1].round(1)["results"]).len(), 31);
    database.assert_intact();
}

fn a_name_in_another_case_gives_a_warning(database: Database) {
    let server = database.serve();
    server.submit("agent=a", "[]");
    let submit = |review: u32| {
        server.command(&format!("submit - --project Shop --review {review} --agent a"), "[]")
    };
    submit(1).expect(0, "Shop is another project than shop");
    let later = submit(2).expect(0, "");
    assert!(!(later.out + &later.err).contains("letter case"));
    let created = server.call("PATCH", "/projects/SHOP", "").json(200);
    assert_eq!(rows(&created["warnings"], "code"), ["similar_project"; 2]);
    assert!(server.call("PATCH", "/projects/blog", "").json(200).get("warnings").is_none());
}
