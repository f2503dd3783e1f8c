import { compareCombinations } from '../fio/combinations.ts';

compareCombinations({ seed: Number(process.env.IODYNO_SEED ?? 2), count: 400 });
