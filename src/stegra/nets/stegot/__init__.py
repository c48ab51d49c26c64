"""StegOT: two U-Nets with optimal transport at their bridges, beside a closed-form shortcut."""
