// Streamlit runs this on every rerun. The editor is made once, and outlives them all.
const mounted = new WeakMap();

export default function ({ parentElement, data, setTriggerValue }) {
  const announce = (imageId) => setTriggerValue("opened", imageId);
  if (!mounted.has(parentElement)) {
    const loading = import(new URL("/editor/assets/editor.js", location.href).href);
    mounted.set(parentElement, loading.then(({ Editor }) => new Editor(parentElement, data, announce)));
  }
  const editor = mounted.get(parentElement);
  editor.then((ready) => ready.rerun(data, announce));
  return () => {
    mounted.delete(parentElement);
    editor.then((ready) => ready.destroy());
  };
}
