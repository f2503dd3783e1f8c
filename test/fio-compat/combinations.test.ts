import { compareCombinations } from './combinations.ts';

compareCombinations({ seed: 1, count: 24 });
