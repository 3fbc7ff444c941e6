//! As much of a browser as the console needs: its host name, cookies and an origin. It follows no redirect.

use std::collections::BTreeMap;
use std::sync::Mutex;

use reqwest::header::{ACCEPT, COOKIE, LOCATION, ORIGIN, SET_COOKIE};
use reqwest::{Method, RequestBuilder, Response};

use super::{App, OWNERS_PASSWORD};

pub struct Browser {
    pub origin: String,
    http: reqwest::Client,
    cookies: Mutex<BTreeMap<String, String>>,
}

impl App {
    /// Signed in as the owner.
    pub async fn browser(&self) -> Browser {
        self.browser_of("owner@example.test", OWNERS_PASSWORD).await
    }

    pub async fn browser_of(&self, email: &str, password: &str) -> Browser {
        let browser = self.visitor();
        browser.submit("/sign-in", &[("email", email), ("password", password)]).await;
        browser
    }

    pub fn visitor(&self) -> Browser {
        let http = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
        Browser {
            origin: format!("http://cuecast.localhost:{}", self.address.port()),
            http: http.resolve("cuecast.localhost", self.address).build().unwrap(),
            cookies: Mutex::default(),
        }
    }
}

impl Browser {
    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let cookies: Vec<_> =
            self.cookies.lock().unwrap().iter().map(|(name, value)| format!("{name}={value}")).collect();
        let request = self.http.request(method, format!("{}{path}", self.origin));
        request.header(ACCEPT, "text/html").header(COOKIE, cookies.join("; "))
    }

    pub async fn send(&self, request: RequestBuilder) -> Response {
        let response = request.send().await.unwrap();
        for line in response.headers().get_all(SET_COOKIE) {
            let (name, value) = line.to_str().unwrap().split(';').next().unwrap().split_once('=').unwrap();
            self.cookies.lock().unwrap().insert(name.into(), value.into());
        }
        response
    }

    pub async fn get(&self, path: &str) -> Response {
        self.send(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, fields: &[(&str, &str)]) -> Response {
        let body = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
        self.send(self.request(Method::POST, path).header(ORIGIN, &self.origin).body(body)).await
    }

    /// The HTML of a page that must be there.
    pub async fn page(&self, path: &str) -> String {
        let response = self.get(path).await;
        assert_eq!(response.status(), 200, "{path}");
        response.text().await.unwrap()
    }

    /// Sends a form that must be accepted, and returns where it leads.
    pub async fn submit(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let response = self.post(path, fields).await;
        match response.headers().get(LOCATION) {
            Some(location) => location.to_str().unwrap().to_owned(),
            None => panic!("{path} answered {}: {}", response.status(), response.text().await.unwrap()),
        }
    }

    /// Sends a form that must be refused, and returns the page that says why.
    pub async fn refused(&self, path: &str, fields: &[(&str, &str)]) -> String {
        let response = self.post(path, fields).await;
        assert!(response.status().is_client_error(), "{path} answered {}", response.status());
        response.text().await.unwrap()
    }
}
