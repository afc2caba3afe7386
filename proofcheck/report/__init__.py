"""Results as text, JSON, SARIF and HTML. Each format is a module with a `render(report)`."""
