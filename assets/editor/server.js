// Calls to pages/widgets/editor_routes.py. A failure is an Error that a user can read.

const PATIENCE = 60_000;

async function call(path, options) {
  let response;
  try {
    response = await fetch(`/editor/${path}`, { signal: AbortSignal.timeout(PATIENCE), ...options });
  } catch {
    throw new Error("LesionLab is not answering. Is it still running?");
  }
  if (response.ok) return response;
  // The gate refuses in plain text, and the editor's own routes in JSON.
  const refusal = [403, 413].includes(response.status) ? await response.text() : null;
  const { error } = refusal ? { error: refusal } : await response.json().catch(() => ({}));
  const message = error ?? "Something went wrong; the terminal has the details.";
  throw Object.assign(new Error(message), { gone: response.status === 404 });
}

function withQuery(path, fields = {}) {
  return `${path}?${new URLSearchParams(Object.entries(fields).filter(([, v]) => v != null))}`;
}

export async function get(path, fields) {
  return (await call(withQuery(path, fields))).json();
}

export async function getPicture(image, kind, fields) {
  const response = await call(withQuery(`images/${image.id}/${kind}`, { file: image.file, ...fields }));
  return createImageBitmap(await response.blob());
}

export async function post(image, action, fields) {
  const body = JSON.stringify({ file: image.file, ...fields });
  const headers = { "Content-Type": "application/json" };
  return (await call(`images/${image.id}/${action}`, { method: "POST", headers, body })).json();
}
