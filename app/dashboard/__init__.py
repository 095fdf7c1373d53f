"""What the dashboard's pages share: who is training what, and the controls that recur."""
