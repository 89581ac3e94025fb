"""What several searches share: climbing, mixing and linkage trees."""
