import { compareCombinations } from '../fio-compat/combinations.ts';

compareCombinations({ seed: Number(process.env.IODYNO_SEED ?? 2), count: 400 });
