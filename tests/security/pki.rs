//! Certificates from the user's own authority.

use std::fs;
use std::process::Command;

use rcgen::*;
use weir_client::{ClientChannel, Connector};

use super::*;

struct Authority(CertifiedIssuer<'static, KeyPair>);

fn parameters(name: &str) -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::OrganizationName, "Acme, Inc");
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters
}

impl Authority {
    fn new() -> Self {
        let mut parameters = parameters("Acme CA");
        parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        parameters.key_usages = vec![KeyUsagePurpose::KeyCertSign, KeyUsagePurpose::CrlSign];
        Self(CertifiedIssuer::self_signed(parameters, KeyPair::generate().unwrap()).unwrap())
    }

    /// A certificate and its key, which last until the start of a year.
    fn issue(&self, name: &str, serial: u64, year: i32) -> String {
        let (key, mut parameters) = (KeyPair::generate().unwrap(), parameters(name));
        (parameters.serial_number, parameters.not_after) = (Some(serial.into()), date_time_ymd(year, 1, 1));
        parameters.signed_by(&key, &self.0).unwrap().pem() + &key.serialize_pem()
    }

    fn revoke(&self, serial: u64, year: i32) -> String {
        let then = date_time_ymd(year, 1, 1);
        let revoked = RevokedCertParams {
            serial_number: serial.into(),
            revocation_time: then,
            reason_code: None,
            invalidity_date: None,
        };
        let list = CertificateRevocationListParams {
            this_update: then,
            next_update: date_time_ymd(2999, 1, 1),
            crl_number: 1.into(),
            issuing_distribution_point: None,
            revoked_certs: vec![revoked],
            key_identifier_method: KeyIdMethod::Sha256,
        };
        list.signed_by(&self.0).unwrap().pem().unwrap()
    }
}

/// As it would be saved on Windows.
#[track_caller]
fn import(site: &Site, words: &[&str], pem: &str) {
    let file = site.file("import.pem");
    fs::write(&file, format!("\u{feff}{}", pem.replace('\n', "\r\n"))).unwrap();
    site.run(&[&["weir", "cert", "import"], words, &[file.to_str().unwrap()]].concat()).ok();
}

fn client_of(qmgr: &Qmgr, site: &Site, cipher: &str, peer_name: &str) -> Connector {
    let channel = ClientChannel {
        cipher: cipher.into(),
        peer_name: peer_name.into(),
        ..ClientChannel::new("APP", &qmgr.address())
    };
    Connector::new("QM").home(site.home()).channel(channel)
}

fn served_under(authority: &Authority) -> (Qmgr, Site) {
    let qmgr = served(
        "ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) CERTLABL('front')
         SET CHLAUTH(APP) TYPE(SSLPEERMAP) SSLPEER('CN=shop*; O=\"acme, inc\"') SSLCERTI('CN=Acme CA') MCAUSER('app')",
    );
    let client = site();
    import(&qmgr.site, &["QM", "--label", "front"], &authority.issue("mq.example.org", 1, 2999));
    import(&qmgr.site, &["QM", "--authority"], &authority.0.pem());
    import(&client, &["@client", "--authority"], &authority.0.pem());
    (qmgr, client)
}

#[test]
fn c38_to_c42_a_client_is_mapped_by_its_certificate_unless_that_is_expired_or_revoked() {
    let authority = Authority::new();
    let (qmgr, site) = served_under(&authority);
    let client = client_of(&qmgr, &site, "ANY", "CN=mq.example.org");
    assert_eq!(outcome(&qmgr, &client.clone().credentials("app", PASSWORD)), Err(2393));
    assert_contains(qmgr.log(), "SSLCAUTH(OPTIONAL)");
    qmgr.mqsc("ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SSLCAUTH(OPTIONAL)");
    assert_eq!(outcome(&qmgr, &client.clone().credentials("app", PASSWORD)).unwrap(), "app");
    for (certificate, expected, logged) in [
        (authority.issue("shop", 2, 2020), 2393, "its certificate has expired"),
        (Authority::new().issue("shop", 3, 2999), 2393, "its certificate is not trusted"),
        (authority.issue("x,CN=shop", 4, 2999), 2035, "its certificate names no user"),
    ] {
        import(&site, &["@client"], &certificate);
        assert_eq!(outcome(&qmgr, &client), Err(expected));
        wait_until(logged, || qmgr.log().contains(logged));
    }
    let shop = authority.issue("Shop 7", 5, 2999);
    import(&site, &["@client"], &shop);
    assert_eq!(outcome(&qmgr, &client_of(&qmgr, &site, "ANY", "CN=another")), Err(2398));
    let connection = client.connect().unwrap();
    assert_eq!(qmgr.shown("CHSTATUS(APP)", "SSLPEER").unwrap(), "SERIALNUMBER=05,CN=Shop 7,O=\"Acme, Inc\"");

    import(&qmgr.site, &["QM", "--label", "front"], &authority.issue("new.example.org", 6, 2999));
    qmgr.mqsc("REFRESH SECURITY TYPE(SSL)");
    put_all(&connection, "Q", &["C43: a new certificate drops nothing"]);
    assert_eq!(outcome(&qmgr, &client_of(&qmgr, &site, "ANY", "CN=new.*")).unwrap(), "app");

    import(&qmgr.site, &["QM", "--revoked"], &authority.revoke(5, 2021));
    import(&qmgr.site, &["QM", "--authority"], &(shop + &authority.0.pem()));
    let older = site.file("older.crl");
    fs::write(&older, authority.revoke(9, 2020)).unwrap();
    assert_contains(
        qmgr.site.run(&["weir", "cert", "import", "QM", "--revoked", older.to_str().unwrap()]).err,
        "a later list",
    );
    assert_contains(
        client_of(&qmgr, &site, "ANY", "").connect().err().unwrap().cause,
        "this end's certificate is revoked",
    );
    wait_until("its connection ends", || connection.commit().is_err());
    assert_eq!(qmgr.depth("Q"), 1);
}

#[test]
fn c35_to_c37_the_cipher_is_one_that_both_ends_allow() {
    let authority = Authority::new();
    let (qmgr, site) = served_under(&authority);
    import(&site, &["@client"], &authority.issue("shop", 2, 2999));
    let careless = client_of(&qmgr, &site, "", "").credentials("app", PASSWORD);
    assert_contains(careless.connect().err().unwrap().cause, "counts only with a CipherSpec");
    for (ours, theirs, agreed) in [
        ("ANY_TLS12", "ANY", Ok("TLSV12")),
        ("ANY", "TLS_CHACHA20_POLY1305_SHA256", Ok("TLSV13")),
        ("ECDHE_ECDSA_AES_256_GCM_SHA384", "ANY_TLS12_OR_HIGHER", Ok("TLSV12")),
        ("ANY_TLS13_OR_HIGHER", "ANY_TLS12", Err(2393)),
        ("TLS_AES_128_GCM_SHA256", "TLS_AES_256_GCM_SHA384", Err(2393)),
        ("ANY", "TLS_RSA_WITH_AES_128_CBC_SHA256", Err(2400)),
        ("ANY", "", Err(2035)),
    ] {
        qmgr.mqsc(&format!("STOP CHANNEL(APP) IGNSTATE(YES); ALTER CHANNEL(APP) CHLTYPE(SVRCONN) SSLCIPH({ours}); START CHANNEL(APP)"));
        let connected = client_of(&qmgr, &site, theirs, "").connect().map_err(|error| error.reason.0);
        assert_eq!(
            connected.as_ref().map(|_| qmgr.shown("CHSTATUS(APP)", "SECPROT").unwrap()),
            agreed.as_ref().map(|word| word.to_string()),
            "{ours} {theirs}"
        );
    }
}

#[test]
fn queue_managers_exchange_self_signed_rsa_certificates_from_pkcs12() {
    let (a, b) = (site().qmgr("A", "DEFINE QLOCAL(Q)"), site().qmgr("B", ""));
    b.define_channel(&a, a.listen());
    for (qmgr, other) in [(&a, &b), (&b, &a)] {
        let script = format!(
            "openssl req -x509 -newkey rsa:2048 -nodes -days 10 -subj /CN=host-{} -keyout key -out cert
             openssl pkcs12 -export -inkey key -in cert -passout pass:secret -out key.p12",
            qmgr.name
        );
        assert!(
            Command::new("sh")
                .args(["-ec", &script])
                .current_dir(qmgr.site.file(""))
                .output()
                .unwrap()
                .status
                .success()
        );
        let [bundle, certificate] =
            ["key.p12", "cert"].map(|name| qmgr.site.file(name).display().to_string());
        assert_contains(
            qmgr.site.run_with(&["weir", "cert", "import", &qmgr.name, &bundle], "wrong").err,
            "with that password",
        );
        qmgr.site.run_with(&["weir", "cert", "import", &qmgr.name, &bundle], "secret").ok();
        other.site.run(&["weir", "cert", "import", &other.name, "--authority", &certificate]).ok();
    }
    a.mqsc("ALTER CHANNEL(B.A) CHLTYPE(RCVR) SSLCIPH(ECDHE_RSA_AES_256_GCM_SHA384) SSLPEER('CN=host-B')");
    b.mqsc("ALTER CHANNEL(B.A) CHLTYPE(SDR) SSLCIPH(ECDHE_RSA_AES_256_GCM_SHA384); START CHANNEL(B.A)");
    b.site.run(&["weir", "put", "B", "Q", "--at", "A", "hello"]).ok();
    a.wait_for("QLOCAL(Q)", "CURDEPTH", "1");
    assert_eq!(
        ["RQMNAME", "SSLCIPH"].map(|keyword| b.shown("CHSTATUS(B.A)", keyword).unwrap()),
        ["A", "ECDHE_RSA_AES_256_GCM_SHA384"]
    );
    assert_contains(a.site.run(&["weir", "cert", "list", "A"]).ok(), "  9  ");
    wait_until("the log warns of it", || a.log().contains("is valid only until"));
}

#[test]
fn a_queue_manager_renews_its_own_certificate_and_keeps_its_key() {
    let qmgr = served("");
    qmgr.stop();
    let file = qmgr.folder().join("ssl/own.pem");
    let key = KeyPair::from_pem(&fs::read_to_string(&file).unwrap()).unwrap();
    let mut old = parameters("QM");
    old.not_after = date_time_ymd(2020, 1, 1);
    fs::write(&file, key.serialize_pem() + &old.self_signed(&key).unwrap().pem()).unwrap();
    assert_contains(qmgr.site.run(&["weir", "cert", "list", "QM"]).ok(), "expired");
    qmgr.start();
    assert_eq!(outcome(&qmgr, &as_app(&qmgr)).unwrap(), "app");
    assert_eq!(
        KeyPair::from_pem(&fs::read_to_string(&file).unwrap()).unwrap().public_key_raw(),
        key.public_key_raw()
    );
}
