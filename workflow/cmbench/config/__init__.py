"""The config: merged over the bundle's defaults, validated once, then read through typed views."""
