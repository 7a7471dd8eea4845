"""An agent for Harbor with no model. It runs its instruction as a script, and reports a fixed, made-up use."""

from harbor.agents.base import BaseAgent
from harbor.agents.installed.base import ApiRateLimitError
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext


class Scripted(BaseAgent):
    @staticmethod
    def name() -> str:
        return "scripted"

    def version(self) -> str:
        return "1"

    async def setup(self, environment: BaseEnvironment) -> None:
        pass

    async def run(self, instruction: str, environment: BaseEnvironment, context: AgentContext) -> None:
        context.n_input_tokens, context.n_output_tokens, context.cost_usd = 100, 10, 0.25
        if instruction == "limited":
            raise ApiRateLimitError("Too many requests")
        await environment.exec(instruction)
