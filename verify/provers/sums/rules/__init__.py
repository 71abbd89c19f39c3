"""What must be trusted: normal forms, instances, and the rules that turn facts about terms into facts about sums."""
