"""What the four nodes call. Nothing here is a node.

Starting a run:   `intake` checks the input, `briefs` holds it, and `starting` makes the first state.
Asking a model:   `agent` makes the call, `setup` supplies the model, and `long_files` divides the reading.
Judging answers:  `rulings` writes approvals and rejections to the state.
Ending a run:     `goal` says whether the case is decided, `outcome` writes the decision, and `questions` what to ask.
Special facts:    `lists`, `verifying` (fields to check against documents) and `told` (people's earlier answers).
"""
