//! A client's proof by its private key (RFC 7523).

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use oauth2::CsrfToken;
use ring::rand::SystemRandom;
use ring::signature::{
    ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair, RSA_PKCS1_SHA256, RsaKeyPair,
};
use rustls_pki_types::PrivateKeyDer;
use rustls_pki_types::pem::PemObject as _;
use serde_json::json;

pub(crate) const TYPE: &str = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer";
pub(crate) const UNUSABLE: &str = "the client's key is not a P-256 or RSA private key in PKCS #8 PEM form; convert it with `openssl pkcs8 -topk8 -nocrypt`";

/// Nothing if the key cannot be used. The audience is the issuer, never an address that its
/// metadata names, so that one server cannot obtain a proof for another.
pub(crate) fn signed(pem: &str, client_id: &str, issuer: &str) -> Option<String> {
    let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).ok()?;
    let (der, random, now) = (key.secret_der(), SystemRandom::new(), crate::clock() / 1000);
    let claims = json!({"iss": client_id, "sub": client_id, "aud": issuer, "iat": now, "exp": now + 120,
        "jti": CsrfToken::new_random().secret()});
    let message = |algorithm: &str| {
        let parts = [&json!({"alg": algorithm, "typ": "JWT"}), &claims];
        parts.map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".")
    };
    let (message, signature) =
        match EcdsaKeyPair::from_pkcs8(&ECDSA_P256_SHA256_FIXED_SIGNING, der, &random) {
            Ok(key) => {
                let message = message("ES256");
                let signature = key.sign(&random, message.as_bytes()).ok()?;
                (message, signature.as_ref().to_vec())
            }
            Err(_) => {
                let key =
                    RsaKeyPair::from_pkcs8(der).or_else(|_| RsaKeyPair::from_der(der)).ok()?;
                let (message, mut signature) =
                    (message("RS256"), vec![0; key.public().modulus_len()]);
                key.sign(&RSA_PKCS1_SHA256, &random, message.as_bytes(), &mut signature).ok()?;
                (message, signature)
            }
        };
    Some(format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
}
