"""Brakes beside its peers, against one loopback billing server. Run: python -m benchmarks.peers"""
