"""RL4CO and MaskablePPO, in lean training loops with no logging."""

import time

import gymnasium
import numpy as np
import torch
from torch import nn


class Pomo:
    def __init__(self, cities, device="cpu", rate=1e-4, **shape):
        from rl4co.envs import TSPEnv
        from rl4co.models import POMO

        torch.manual_seed(0)
        self.cities, self.device = cities, device
        self.env = TSPEnv(generator_params={"num_loc": cities}, check_solution=False)
        self.policy = POMO(self.env, policy_kwargs=shape).policy.to(device)
        self.optimiser = torch.optim.Adam(self.policy.parameters(), rate, fused=True)

    def play(self, points, phase, decoding):
        from tensordict import TensorDict

        state = self.env.reset(TensorDict({"locs": points}, [len(points)]).to(self.device))
        out = self.policy(state, self.env, phase=phase, num_starts=self.cities, decode_type=decoding)
        return out["log_likelihood"].view(self.cities, -1).T, -out["reward"].view(self.cities, -1).T

    def train(self, seconds=np.inf, instances=np.inf, batch=64):
        """Returns the instances a second."""
        began, seen = time.perf_counter(), 0
        while time.perf_counter() - began < seconds and seen < instances:
            with torch.autocast(self.device, torch.bfloat16, enabled=self.device == "cuda"):
                chances, lengths = self.play(torch.rand(batch, self.cities, 2), "train", "multistart_sampling")
            self.optimiser.zero_grad()
            ((lengths - lengths.mean(1, keepdim=True)) * chances).mean().backward()
            self.optimiser.step()
            seen += batch
        return seen / (time.perf_counter() - began)

    @torch.no_grad()
    def lengths(self, points):
        """The best over all starts."""
        self.policy.eval()
        return self.play(torch.from_numpy(points).float(), "test", "multistart_greedy")[1].amin(1).cpu().numpy()


class SortEnv(gymnasium.Env):
    """An observation holds the progress and the standardised value for each number, as hillwise's policy gets them."""

    def __init__(self, n):
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (n, 2), np.float32)
        self.action_space, self.n = gymnasium.spaces.Discrete(n), n
        self.values = ((np.arange(n) - (n - 1) / 2) / np.arange(n).std()).astype(np.float32)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seen, self.open, self.depth = np.zeros((self.n, 2), np.float32), np.ones(self.n, bool), 0
        self.seen[:, 1] = self.np_random.permutation(self.values)
        return self.seen, {}

    def action_masks(self):
        return self.open

    def step(self, action):
        self.open[action], self.depth = False, self.depth + 1
        self.seen[:, 0] = self.depth / self.n
        smaller = np.count_nonzero(self.seen[self.open, 1] < self.seen[action, 1])
        return self.seen, -float(smaller), self.depth == self.n, False, {}


class Scorer(nn.Module):
    """The layers of hillwise's MLP, in the place of MaskablePPO's own."""

    def __init__(self, n, units):
        super().__init__()
        self.latent_dim_pi, self.latent_dim_vf = n, units
        self.actor, self.critic = (
            nn.Sequential(nn.Linear(4, units), nn.ReLU(True), nn.Linear(units, units), nn.ReLU(True), *last)
            for last in ([nn.Linear(units, 1)], [])
        )

    def forward(self, flat):
        return self.forward_actor(flat), self.forward_critic(flat)

    def forward_actor(self, flat):
        seen = flat.view(len(flat), -1, 2)
        return self.actor(torch.cat([seen, seen.mean(1, keepdim=True).expand_as(seen)], -1).view(-1, 4)).view(
            len(flat), -1
        )

    def forward_critic(self, flat):
        seen = flat.view(len(flat), -1, 2)
        return self.critic(torch.cat([seen.mean(1), seen[:, 0]], -1))


def maskable_ppo(n, units, steps, batch, epochs, parts, same):
    """Steps a second with 64 environments: with the `same` MLP, or with its own, which is one for all numbers."""
    from sb3_contrib import MaskablePPO
    from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
    from stable_baselines3.common.vec_env import DummyVecEnv

    class Policy(MaskableActorCriticPolicy):
        def _build_mlp_extractor(self):
            self.mlp_extractor = Scorer(n, units)

    envs = DummyVecEnv([lambda: SortEnv(n)] * 64)
    sizes = {"n_steps": batch // 64, "batch_size": batch // parts, "n_epochs": epochs}
    shape = {} if same else {"net_arch": [units, units]}
    model = MaskablePPO(Policy if same else "MlpPolicy", envs, policy_kwargs=shape, seed=0, device="cpu", **sizes)
    model.learn(batch)
    began = time.perf_counter()
    return model.learn(steps).num_timesteps / (time.perf_counter() - began)
