"""Simulated bedroom sound, made from real clips: echo, a camera's narrow sound, and what plays beside her."""

import av
import numpy as np

from insension_hub.perception.decoding import HOP, RATE
from insension_hub.perception.streams import open_file
from insension_hub.perception.voice import Ear

LEVEL = 0.03


def clip(path):
    """Without the silence at its ends, and with its loud parts at a power of 1."""
    samples = np.concatenate([sound.samples for sound in open_file(path, pictures=False)])
    power = np.square(samples.reshape(-1, 400)).mean(axis=1)
    [loud] = np.nonzero(power > power.max() / 250)
    return samples[400 * loud[0] : 400 * (loud[-1] + 1)] / np.sqrt(power[loud].mean())


def silence(seconds):
    return np.zeros(round(seconds * RATE))


def bout(sounds, seconds, random, pauses=(1, 4)):
    parts = []
    while sum(map(len, parts)) < seconds * RATE:
        parts += [sounds[random.integers(len(sounds))] * random.uniform(0.7, 1.4), silence(random.uniform(*pauses))]
    return np.concatenate(parts)[: round(seconds * RATE)]


def levelled(samples):
    return samples / samples.std()


def shaped_noise(seconds, random, slope):
    """White at a slope of 0, and a rumble at 1."""
    spectrum = np.fft.rfft(random.normal(size=round(seconds * RATE)))
    return levelled(np.fft.irfft(spectrum / (1 + np.linspace(0, 80, len(spectrum))) ** slope))


def music(seconds, random):
    """Plucked chords and a tune, over a beat."""
    t, beats = np.arange(RATE // 2) / RATE, []
    for _ in range(round(2 * seconds)):
        notes = 220 * 2 ** ((random.choice([0, 5, 7]) + np.array([-12, 0, 4, 7, random.choice([12, 14, 16, 19])])) / 12)
        strings = sum(np.sin(2 * np.pi * note * n * t) * np.exp(-2 * n * t) / n for note in notes for n in range(1, 6))
        beats.append(strings + random.normal(size=len(t)) * np.exp(-60 * t))
    return levelled(np.concatenate(beats))


def pump(seconds, random):
    """A motor that whirs for a second in every four."""
    t = np.arange(round(seconds * RATE)) / RATE
    whir = sum(np.sin(2 * np.pi * 190 * n * t) / n for n in range(1, 12)) + 0.5 * random.normal(size=len(t))
    return levelled(whir) * (t % 4 < 1)


def concentrator(seconds, random):
    """A compressor's hum, and a valve's puff every six seconds."""
    t = np.arange(round(seconds * RATE)) / RATE
    hum = sum(np.sin(2 * np.pi * 50 * n * t) / n for n in range(1, 9)) + shaped_noise(seconds, random, 1)
    return levelled(hum + 4 * random.normal(size=len(t)) * np.exp(-6 * (t % 6)))


def in_a_quiet_room(samples, random):
    return (LEVEL * (samples + 0.01 * random.normal(size=len(samples)))).astype(np.float32)


def in_a_bedroom(samples, random):
    """An echo of 0.4 s, a fan 20 dB down, and 8 kHz sound."""
    tail = random.normal(size=RATE // 3) * 10 ** (-3 * np.arange(RATE // 3) / (0.4 * RATE))
    size = 1 << (len(samples) + RATE).bit_length()
    echo = np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(tail / np.linalg.norm(tail), size))[: len(samples)]
    heard = (samples + echo) / np.sqrt(2) + 0.1 * np.resize(shaped_noise(20, random, 1), len(samples))
    frames = [av.AudioFrame.from_ndarray(in_a_quiet_room(heard, random)[None], "flt", "mono")]
    frames[0].sample_rate = RATE
    for rate in (8000, RATE):
        resampler = av.AudioResampler("flt", "mono", rate)
        frames = [out for frame in (*frames, None) for out in resampler.resample(frame)]
    return np.concatenate([frame.to_ndarray()[0] for frame in frames])


ROOMS = {"quiet": in_a_quiet_room, "bedroom": in_a_bedroom}


def messages(samples, ear=None):
    """What the microphone sends, four times a second."""
    ear = ear or Ear()
    return [{"source": "microphone", **ear.hear(hop)} for hop in samples[: len(samples) // HOP * HOP].reshape(-1, HOP)]
