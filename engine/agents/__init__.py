"""The kinds of agent, and their files. Nothing outside this package asks which kind an agent is."""
