"""Every stage, each after those that it needs."""

from codedossier.indexing.stages import graph_stage, history_stage, signals_stage, symbols_stage, vectors_stage

STAGES = (symbols_stage.STAGE, graph_stage.STAGE, history_stage.STAGE, vectors_stage.STAGE, signals_stage.STAGE)
