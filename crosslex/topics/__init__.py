"""What is learned from a collection: the concept space, the topics and their hierarchies."""
