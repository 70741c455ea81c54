from cmbench.models.providers.anthropic import AnthropicModel as AnthropicModel  # MOVED
