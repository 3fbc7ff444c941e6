// What the worker sends: `Status` in runner-wasm/worker/src/status.rs, and `View` in runner-wasm/core/src/recording/manual/api.rs.

interface Status {
  state: 'no_server' | 'signed_out' | 'revoked' | 'connecting' | 'unreachable' | 'outdated' | 'server_outdated'
    | 'refused' | 'idle' | 'running' | 'recording';
  message?: Message;
  job?: { name: string; requester: string } | null;
  standing: { name: string; organisation: string; owner: string | null; takes: 'all' | 'own' | 'none' } | null;
  server: string | null;
  has_runner_token: boolean;
  version: string;
}

/** `Text` in protocol/src/text. */
type Message = string | { key: string; with?: Record<string, Message | number> };

interface Choice { id: string; name: string }

interface FlowChoice extends Choice {
  inputs: { name: string; default: string | null; is_credential: boolean }[];
  outputs: string[];
}

interface Problem {
  code: string;
  origin?: string;
  may_allow?: boolean;
  in_frame?: boolean;
  limit?: number;
  variable?: string;
  step?: number | null;
  message?: Message;
}

interface DependencyQuestion {
  source: number;
  number: number;
  can_follow: boolean;
}

interface StepView {
  id: number;
  sentence: Message;
  warnings: { code: string; limit_bytes?: number }[];
  tags: Message[];
  value: { offer: 'unique' | { days: number } | null; varies: boolean; takes_seed: boolean; question: DependencyQuestion | null };
  can_be_secret: boolean;
  optional: boolean | null;
  section: 'setup' | 'main' | 'cleanup';
  soft: boolean | null;
  requests: { method: string; path: string; status: number | null }[];
  existing: boolean;
}

interface Picked {
  purpose: 'assert' | 'capture';
  element: Message;
  text: string;
  checks: { check: string; value: string | null }[];
  has_parent: boolean;
}

interface Recording {
  phase: 'recording';
  paused: boolean;
  awaits_flow: boolean;
  saving: boolean;
  start_url: string;
  name: string;
  project: string;
  group: string | null;
  editing: { retargets: number | null } | null;
  steps: StepView[];
  missing_secrets: { name: string; step: number | null }[];
  picking: 'assert' | 'capture' | 'retarget' | null;
  picked: Picked | null;
  download: { number: number; name: string } | null;
}

interface Saved {
  phase: 'saved';
  name: string;
  url: string;
  signed_in: boolean;
  verification: { status: string; reason: string | null; url: string } | null;
}

type View = { problem: Problem | null; projects: (Choice & { groups: Choice[]; flows: FlowChoice[] })[] }
  & ({ phase: 'idle' | 'preparing' } | Recording | Saved);
