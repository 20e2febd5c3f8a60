"""Run a LangGraph graph under a meter."""
