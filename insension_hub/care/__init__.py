"""The care rules, which stand outside all learning. Each stage owns its state, and reads only the stages before it."""
