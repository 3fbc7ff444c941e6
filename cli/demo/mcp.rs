//! Calls a server's MCP tools, as an agent does.

use anyhow::{Context, Result, ensure};
use rmcp::model::CallToolRequestParams;
use rmcp::service::RunningService;
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;

use crate::client::http;

pub struct Client(RunningService<RoleClient, ()>);

impl Client {
    pub async fn connect(server_url: &str, api_token: &str) -> Result<Self> {
        let endpoint = format!("{server_url}/mcp");
        let config = StreamableHttpClientTransportConfig::with_uri(endpoint.as_str()).auth_header(api_token);
        let transport = StreamableHttpClientTransport::with_client(http::client(server_url)?, config);
        Ok(Self(().serve(transport).await.with_context(|| format!("cannot connect to {endpoint}"))?))
    }

    /// Returns the tool's structured result. A refusal is an error.
    pub async fn call(&self, tool: &'static str, arguments: Value) -> Result<Value> {
        let request = CallToolRequestParams::new(tool).with_arguments(serde_json::from_value(arguments)?);
        let reply = self.0.call_tool(request).await.with_context(|| format!("{tool} failed"))?;
        let text = reply.content.iter().find_map(|part| part.as_text()).map_or("", |part| &part.text);
        ensure!(reply.is_error != Some(true), "{tool} was refused: {text}");
        reply.structured_content.with_context(|| format!("{tool} gave no result"))
    }
}
